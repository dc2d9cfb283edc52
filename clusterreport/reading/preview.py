"""A close look at a few rows of a grid."""

import numpy as np
import pyarrow as pa

from clusterreport.reading.grid import Grid
from clusterreport.values.numbers import looks_numeric, no_number

ROWS_SEEN = 120
COLUMNS_SEEN = 60


class Preview:
    """Some rows of the first columns, with what each cell holds and which columns hold numbers."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        columns = [column.take(rows) for column in grid.columns[:COLUMNS_SEEN]]
        cells, shape = pa.concat_arrays(columns), (len(columns), len(rows))
        self.text = np.array(cells.fill_null("").to_pylist(), dtype=object).reshape(shape).T
        self.number = looks_numeric(cells).reshape(shape).T
        self.word = ~no_number(cells).reshape(shape).T & ~self.number
        lower = slice(len(rows) // 2, None)
        self.numeric = self.number[lower].sum(axis=0) > self.word[lower].sum(axis=0)
        self.numbers = self.number[:, self.numeric].sum(axis=1)
        self.words = self.word[:, self.numeric].sum(axis=1)  # where numbers belong

    def recurs(self, row: int) -> np.ndarray:
        """Which of the row's cells are words that another row has in the same column."""
        return ((self.text == self.text[row]).sum(axis=0) > 1) & self.word[row]

    def first_cell(self, row: int) -> str:
        return next(filter(None, self.text[row]), "")
