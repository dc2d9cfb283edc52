"""Texts, which are clustered by their meaning as a sentence model reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import TEXT_MODEL
from clusterreport.columns.embedding_cache import embed
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.sentence_model import find_model
from clusterreport.columns.types.base import FitSettings
from clusterreport.columns.types.embedding import EmbeddingEncoder
from clusterreport.options import Options
from clusterreport.values.labeling import Labeling, encode_classes
from clusterreport.values.names import matching
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import as_text

_MOST_LETTERS = 10_000  # more than the model reads of one text


@dataclass
class TextEncoder(EmbeddingEncoder):
    """Its values are the texts themselves, so one that only describes needs no model."""

    tag, can_describe = "text", True

    model: str = TEXT_MODEL
    revision: str = ""
    jobs: int | None = field(default=None, compare=False)  # not stored

    @classmethod
    def of(cls, name: str, options: Options) -> Self:
        return cls(name, options.text_model, jobs=options.jobs)

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        for name in matching(options.text, list(frame), strict=False):
            yield cls.of(name, options), "Named in --text"
        for name in matching(options.describe or [], list(frame), strict=False):
            if not matching(options.text, [name], strict=False) and holds_texts(frame[name]):
                yield cls.of(name, options), "Its words describe the clusters"

    def read(self, cells: Sequence[pd.Series]) -> Labeling:
        texts = (" ".join((cell or "").split())[:_MOST_LETTERS] for cell in as_text(cells[0]).to_pylist())
        blanks = {*BLANKS, *(code.lower() for code in self.missing_codes)}
        return encode_classes(["" if text.lower() in blanks else text for text in texts])

    def fit(self, values: Labeling, settings: FitSettings) -> Self:
        files = find_model(self.model, self.revision)
        return EmbeddingEncoder.fit(
            replace(self, model=files.name, revision=files.revision), values, settings
        )

    def vectors(self, values: Labeling) -> np.ndarray:
        codes, places = np.unique(values.codes, return_inverse=True)
        texts = [values.names[code] for code in codes]
        return embed(texts, find_model(self.model, self.revision), self.jobs)[places]

    def describe(self, settings: FitSettings, missing: int) -> str:
        model = f"{self.model} (revision {self.revision[:8]})"
        return f"Embedded by {model}, and {super().describe(settings, missing)}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"jobs": None}


def holds_texts(cells: pd.Series) -> bool:
    """Sentences or phrases, and not names, codes or a few stock answers."""
    if cells.dtype.kind != "O":
        return False
    facts = ColumnFacts(str(cells.name), cells, as_typed=False)
    return facts.is_free_text and (facts.is_prose or facts.has_phrases) and not facts.is_date
