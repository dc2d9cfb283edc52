"""Weka's ARFF."""

from pathlib import Path

import pandas as pd

from clusterreport.options import Options
from clusterreport.reading.formats.stored import Stored, undamaged
from clusterreport.reading.formats.text import check_limits, open_text
from clusterreport.reading.grid import check_size

_READABLE = "dense ARFF with numeric, date and ASCII nominal attributes"  # all that SciPy reads


def read(path: Path, options: Options, rows: int | None) -> Stored:
    from scipy.io.arff import loadarff

    check_limits(path, options)
    with undamaged(path, _READABLE), open_text(path, options) as text:
        records, attributes = loadarff(text)
    check_size(path.name, len(records), len(attributes.names()), options)
    frame = pd.DataFrame(records)
    for name in attributes.names():
        if attributes[name][0] == "nominal":
            frame[name] = frame[name].str.decode("ascii").replace("?", None).astype("category")
    return Stored(frame.rename(columns=lambda name: name.strip("'\"")))
