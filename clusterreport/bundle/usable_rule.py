"""The rule that a bundle can apply here: its own, with any original rows that it needs, or its stand-in."""

import math
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from clusterreport.assigning.training_labels import may_move_training_rows
from clusterreport.bundle.config import bundle_options
from clusterreport.bundle.inputs import find_data
from clusterreport.bundle.manifest import LABELS, Manifest
from clusterreport.bundle.model_file import StoredRules, stand_in_note
from clusterreport.bundle.tables import read_csv
from clusterreport.cases.reading import read_cases
from clusterreport.errors import InputError
from clusterreport.files import hash_file
from clusterreport.methods.model import Model


class UsableRule(NamedTuple):
    model: Model
    note: str  # what its user should know
    training: pd.DataFrame | None = None  # the rows that were clustered, where they are needed and at hand


def rule_of(
    bundle: Path, manifest: Manifest, rules: StoredRules, data: str | None = None, portable: bool = False
) -> UsableRule:
    """The clustering's own rule if possible, and else its stand-in."""
    model, has_stand_in = rules.model, isinstance(rules.stand_in, Model)
    if portable:
        return UsableRule(rules.portable, rule_note(rules.portable))
    if not (model.needs_training_rows or may_move_training_rows(model)):
        return UsableRule(model, "")
    try:
        source = find_data(bundle, manifest.data, data)
    except InputError as error:
        if data is not None:
            raise
        if model.needs_training_rows and not has_stand_in:
            raise InputError(
                f"This clustering's rule needs the original rows, which a bundle does not give away. {error}"
            ) from None
        model = rules.portable if model.needs_training_rows else model
        remedy = "For the clustering's own answer, give the data with --data FILE."
        return UsableRule(model, f"The original data was not found. {rule_note(model)} {remedy}")
    if not has_labels(bundle, manifest):
        if not model.needs_training_rows:
            return UsableRule(model, f"{LABELS} was edited or removed. {rule_note(model)}")
        raise InputError(
            f"'{bundle / LABELS}' was edited or removed, so its rows may no longer match the data. Restore "
            f"the original{', or use --portable' if has_stand_in else ''}."
        )
    clusters = read_csv(bundle / LABELS)["cluster"]
    # Formats 1 and 2 left out any last row that was called Total.
    training = read_cases(source, bundle_options(bundle)).table.frame.iloc[: len(clusters)]
    if model.needs_training_rows:
        model = model.restored(training, clusters)
    note = rule_note(model)
    return UsableRule(model, note and f"{note} Rows of the original data keep their clusters.", training)


def rule_note(model: Model) -> str:
    """Empty for a rule that gives the clustering exactly."""
    if model.held_out_agreement is not None or model.self_agreement == 1:
        return stand_in_note(model)
    share = math.floor(1000 * model.self_agreement) / 1000
    return f"The rule for new rows is approximate: it agrees with the clustering on {share:.1%} of its rows."


def has_labels(bundle: Path, manifest: Manifest) -> bool:
    return (bundle / LABELS).is_file() and hash_file(bundle / LABELS) == manifest.files[LABELS]
