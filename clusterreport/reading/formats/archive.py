"""A zip archive that holds one table."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from clusterreport.errors import InputError
from clusterreport.phrases import listed
from clusterreport.reading.formats.stored import undamaged
from clusterreport.reading.formats.text import check_bytes

_NOT_A_TABLE = (".", "readme", "license", "licence")


def is_workbook(path: Path) -> bool:
    with undamaged(path, "a workbook or zip archive"), zipfile.ZipFile(path) as archive:
        return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The table, as a temporary file."""
    with zipfile.ZipFile(path) as archive, TemporaryDirectory(prefix="clusterreport-") as folder:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        tables = [name for name in files if not Path(name).name.lower().startswith(_NOT_A_TABLE)]
        if len(tables) != 1 or tables[0].lower().endswith(".zip"):
            raise InputError(
                f"{path.name} is a zip archive of {listed(files) or 'nothing'}, not of one table. "
                "Unpack it, and give the table."
            )
        check_bytes(path, archive.getinfo(tables[0]).file_size)
        copy = Path(folder, Path(tables[0]).name)
        with undamaged(path, "a zip archive"), archive.open(tables[0]) as packed, copy.open("wb") as file:
            shutil.copyfileobj(packed, file)
        yield copy
