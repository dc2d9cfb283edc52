"""The types of column that can be clustered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnType:
    key: str  # the tag in model.json and, as a rule, the column's role in manifest.json
    name: str  # in the report
    encoder: str  # "module:class"
    exhibit: str | None = None  # "module:function" from a study and a `TypedColumn` to its own picture
    phrase: str | None = None  # likewise, and from a cluster's code, to the words that lead its name


# An earlier type has the first pick of the columns.
_ALL = (
    ColumnType("numeric", "Number", "columns.types.numeric:NumberEncoder"),
    ColumnType("ordinal", "Ordered answer", "columns.types.ordinal:OrdinalEncoder"),
    ColumnType("categorical", "Category", "columns.types.categorical:CategoryEncoder"),
    ColumnType(
        "text",
        "Text",
        "columns.types.text:TextEncoder",
        "sections.clusters.words:telling_words",
        "sections.wording.topics:topic",
    ),
    ColumnType(
        "vector",
        "Vector",
        "columns.types.vector:VectorEncoder",
        "sections.clusters.words:on_vectors",
        "sections.wording.topics:topic",
    ),
    ColumnType("dummies", "Category in dummy columns", "columns.types.dummies:DummiesEncoder"),
    ColumnType("choices", "Multiple choice", "columns.types.choices:ChoicesEncoder"),
    ColumnType("cyclic", "Cyclic column", "columns.types.cyclic:CyclicEncoder"),
    ColumnType("place", "Place", "columns.types.place:PlaceEncoder", "sections.clusters.places:place_map"),
    ColumnType("curve", "Curve", "columns.types.curve:CurveEncoder", "sections.clusters.curves:mean_curves"),
)
COLUMN_TYPES = {each.key: each for each in _ALL}
