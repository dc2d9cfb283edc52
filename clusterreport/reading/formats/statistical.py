"""The files of SAS, SPSS and Stata."""

import math
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.reading.durations import may_be_times_of_day
from clusterreport.reading.formats.stored import Stored, undamaged
from clusterreport.reading.formats.text import known_encoding, undecodable
from clusterreport.reading.grid import check_size
from clusterreport.reading.metadata import Declared, declare
from clusterreport.values.labeling import label_text

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_EPOCHS = {"SPSS": "1582-10-14", "Stata": "1960-01-01", "SAS": "1960-01-01"}
_DAY = 86_400
# The display formats that make a number a date, each with the seconds that 1 stands for.
_DATE_FORMATS = {
    "SPSS": {r"([AEJS]?DATE|MOYR|QYR|WKYR|DATETIME|YMDHMS)[\d.]*": 1.0},
    "Stata": {
        r"%-?t[cC].*": 0.001,
        r"%-?(t?d|tb).*": _DAY,
        r"%-?tw.*": 365.2425 * _DAY / 52,
    },
    "SAS": {
        r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX|LZ|T[MXZ])"
        r"|NLDATM[A-Z]*|NLTIM(E|AP)|EURDFDT|TOD|TIMEAMPM)[\d.]*": 1.0,
        r"(DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA|JUL(DAY|IAN)"
        r"|MON(TH|NAME|YY)|NLDATE[A-Z]*|QTRR?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|YEAR|YYMON|YYWEEK[UVW]"
        r"|EURDF[A-Z]+|MINGUO|NENGO)[\d.]*": _DAY,
    },
}
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_CLOCK_FORMATS = r"([DM]?TIME|HHMM|HOUR|MMSS)[\d.]*"
_XPORT_RECORD = 80
_XPORT_MEMBER = rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD"


def read(kind: str, path: Path, options: Options, rows: int | None) -> Stored:
    """All rows or, if `rows` is given, just the columns. `kind` is pyreadstat's name for the format."""
    import pyreadstat

    program, decisions = _PROGRAMS[kind], list[Decision]()
    settings: dict[str, Any] = {"disable_datetime_conversion": True}
    if options.encoding and kind != "por":
        settings["encoding"] = _iconv_name(known_encoding(options.encoding))
    with (
        undamaged(path, f"a file of {program}"),
        _decodable(path, options),
        _first_data_set(path, kind, decisions) as source,
    ):
        load = partial(getattr(pyreadstat, f"read_{kind}"), source, **settings)
        frame, about = load(metadataonly=True, **({"user_missing": True} if kind == "sav" else {}))
        row_bytes = max(about.number_columns, sum(about.variable_storage_width.values()), 1)
        n_rows = about.number_rows or source.stat().st_size // row_bytes
        check_size(path.name, n_rows, about.number_columns, options)
        missing = about.missing_ranges
        if rows is None:
            frame, about = load()
    for name, display in about.original_variable_types.items():
        if display and frame[name].dtype.kind in "if":
            frame[name] = _as_displayed(frame[name], display, program)
    declared = {name: _declared(name, about, missing.get(name, [])) for name in frame}
    if kind == "sav" and (weight := _weight_variable(path, about)):
        declare(declared, weight, is_weight=True)
    return Stored(frame, decisions, {name: each for name, each in declared.items() if each != Declared()})


def _iconv_name(encoding: str) -> str:
    """Python's name for an encoding, as pyreadstat needs it."""
    special = {"shift_jis": "SHIFT_JIS", "utf-8-sig": "UTF-8", "mac-roman": "MACINTOSH"}
    return special.get(encoding, encoding.upper().replace("_", "-").replace("ISO8859", "ISO-8859"))


@contextmanager
def _decodable(path: Path, options: Options) -> Iterator[None]:
    from pyreadstat import ReadstatError

    try:
        yield
    except (UnicodeError, ReadstatError) as error:
        if isinstance(error, ReadstatError) and not re.search("encoding|character set", str(error)):
            raise
        raise undecodable(path, options.encoding or "utf-8") from None


@contextmanager
def _first_data_set(path: Path, kind: str, decisions: list[Decision]) -> Iterator[Path]:
    """A SAS transport file may hold several, which pyreadstat would read as one."""
    if kind != "xport":
        yield path
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if len(content) % _XPORT_RECORD:
            raise EOFError("it ends inside a record")
        starts = [match.start() for match in re.finditer(_XPORT_MEMBER, content)]
        if len(starts) < 2:
            yield path
            return
        effect = f"The file holds {len(starts)} data sets. The first was used"
        decisions.append(Decision(effect, changes="result"))
        with TemporaryDirectory(prefix="clusterreport-") as folder:
            Path(folder, path.name).write_bytes(content[: starts[1]])
            yield Path(folder, path.name)


def _as_displayed(numbers: pd.Series, display: str, program: str) -> Any:
    """These programs store dates and durations as numbers, which only their display format tells apart."""
    if re.fullmatch(_CLOCK_FORMATS, display):
        hours = numbers.dropna().to_numpy() / 3600
        is_length = display.startswith(("DTIME", "MTIME", "MMSS")) or not len(hours)
        if is_length or not may_be_times_of_day(str(numbers.name), hours):
            return _milliseconds(numbers)
        return np.datetime64(_EPOCHS["SAS"]) + _milliseconds(numbers)  # times of day
    if period := re.match(r"%-?t([mqh])", display):
        months = numbers.where(numbers.abs() < 1e5).to_numpy(float) * _STATA_MONTHS[period[1]]
        dates = np.datetime64(_EPOCHS[program], "M") + months.astype("timedelta64[M]")
        return dates.astype("datetime64[s]")
    for pattern, seconds in _DATE_FORMATS[program].items():
        if re.fullmatch(pattern, display):
            return np.datetime64(_EPOCHS[program]) + _milliseconds(numbers * float(seconds))
    return numbers


def _milliseconds(seconds: pd.Series) -> np.ndarray:
    return (seconds.where(seconds.abs() < 1e12) * 1000.0).round().to_numpy().astype("timedelta64[ms]")


def _declared(name: str, about: Any, missing: list[dict[str, Any]]) -> Declared:
    codes = about.variable_value_labels.get(name, {})
    labels = {label_text(code): str(label).strip() or label_text(code) for code, label in codes.items()}
    is_ordinal = about.variable_measure.get(name) == "ordinal"  # the other levels are set unasked
    ranges = [[each["lo"], each["hi"]] for each in missing]
    answers = [code for code in codes if not any(low <= code <= high for low, high in ranges)]
    return Declared(
        label=" ".join((about.column_names_to_labels.get(name) or "").split()),
        level="ordinal" if is_ordinal else None,
        order=[labels[label_text(code)] for code in sorted(answers)] if is_ordinal else [],
        value_labels=labels,
        missing_codes=ranges,
    )


def _weight_variable(path: Path, about: Any) -> str | None:
    """Of WEIGHT BY. pyreadstat does not tell, but the header has its place in a row, in 8-byte words."""
    with path.open("rb") as file:
        header = file.read(80)
    wanted = int.from_bytes(header[76:], "little" if header[64] else "big")
    place = 1
    for name, display in about.original_variable_types.items():
        if place == wanted:
            return name
        width = int(text[1]) if (text := re.fullmatch(r"A(\d+)", display or "")) else 8
        full_segments = (width - 1) // 252 if width > 255 else 0  # each holds 252 bytes in 32 words
        place += 32 * full_segments + math.ceil((width - 252 * full_segments) / 8)
    return None
