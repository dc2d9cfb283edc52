"""How new rows get a cluster: the rule, its portable form, and how few columns would do."""

from typing import Any

from clusterreport.assigning.portable import FOLDS
from clusterreport.catalog.methods import NEAREST_ROW, method_of
from clusterreport.clustering import Clustering
from clusterreport.errors import InputError
from clusterreport.exhibits.blocks import Heading, footnote, hint, paragraph
from clusterreport.exhibits.formats import as_share, percent
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import Text, badge, code, join, strong
from clusterreport.methods.edited_rules import Edited
from clusterreport.methods.model import Model
from clusterreport.phrases import counted, listing
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView


def new_rows(study: StudyView) -> list[Any]:
    if study.chosen is None:
        return []
    model = study.chosen.model
    heading, own = Heading("New rows", 3), _own_rule(study, model)
    try:
        portable = study.chosen.portable
    except InputError as error:
        return [heading, paragraph(own, " ", str(error))]
    rules = paragraph(own, " ", _portable_rule(model, portable))
    return [heading, rules, _short_forms(study, study.chosen, portable)]


def _own_rule(study: StudyView, model: Model) -> str:
    if model.rule.kind == "nearest_row":
        return f"A new row goes to {NEAREST_ROW}."
    rule = f"A new row goes to {method_of(study.featured.method).new_rows}."
    if isinstance(model.rule, Edited):
        is_plain = model.rule.original.kind == "nearest_row"
        place = NEAREST_ROW if is_plain else method_of(study.featured.original.method).new_rows
        rule = f"A new row goes to {place} as before the edits, and then follows each merge and split."
    if model.self_agreement == 1:
        return rule
    return (
        f"{rule} This is approximate: it would put {percent(model.self_agreement)} of the present rows in "
        f"their own {noun(study)}. With the data at hand, those keep their labels."
    )


def _portable_rule(model: Model, portable: Model) -> Text:
    has_sql = all(encoder.has_sql for encoder in portable.preparation.encoders)
    if portable.held_out_agreement is None:
        export = join(", and ", code("export --sql"), " writes it for a database")
        return join("It needs no original row", export if has_sql else "", ".")
    return join(
        "That needs the original data. " if model.needs_training_rows else "",
        "For ",
        code("assign --portable"),
        join(" and ", code("export --sql")) if has_sql else "",
        f" there is a stand-in that holds no row and uses "
        f"{counted(len(portable.preparation.encoders), 'column')}. ",
        strong(f"It agrees with the clustering on {percent(portable.held_out_agreement)} of held-out rows."),
    )


def _short_forms(study: StudyView, chosen: Clustering, portable: Model) -> list[Any]:
    rows: list[list[Any]] = []
    earlier = 0
    for columns, agreement in chosen.short_forms:
        added = (quoted(study, column) for column in columns[earlier:])
        is_used = len(columns) == len(portable.preparation.encoders)
        adding = join(listing(added, len(columns)), badge("stored") if is_used else None)
        rows.append([f"{len(columns):,}", adding, Cell(as_share(agreement), bar=Bar(agreement))])
        earlier = len(columns)
    if not rows:
        return []
    return [
        hint("Fewer columns may do, as for a short questionnaire. Each line adds the most telling ones."),
        table([Cell("Columns", width=10), "Adding", Cell("Agreement", width=16)], rows, density="compact"),
        footnote(
            f"Agreement is on rows that were held out, in up to {FOLDS} folds, from both the choice of "
            "columns and the fit.",
            join(code("--short-form N"), " stores the rule for N columns."),
        ),
    ]
