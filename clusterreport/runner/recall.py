"""The analyses of large files, kept so that a rerun with other names, edits or aims need not search again.

An analysis holds values of some rows. So it is encrypted with a key that only the data file itself gives, and
lies in the user's own cache folder, never in a bundle. Its name stands for all that could change it.
"""

import hashlib
import io
import os
import pickle
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import clusterreport
from clusterreport.analysis import Analysis, read_and_prepare
from clusterreport.bundle.config import side_files
from clusterreport.bundle.manifest import digest
from clusterreport.bundle.results import versions
from clusterreport.columns.cache_folder import cache_folder
from clusterreport.files import hash_file
from clusterreport.options import AFTER_ANALYSIS, Options
from clusterreport.preparation.dataset import Dataset

_MOST_KEPT, _MOST_BYTES = 3, 500_000_000
_NONCE = 12  # bytes


class Recall:
    """`data` is the kept analysis of this file under these options if there is one, and else the path."""

    def __init__(self, path: str, values: dict[str, Any]) -> None:
        self.data: Analysis | str = path
        self._file, options = None, Options.parse(values)
        # An earlier wave and an estimator's code can change unseen.
        if options.like or options.estimators:
            return
        if not _is_private(folder := cache_folder("analyses")):
            return
        key = hash_file(Path(path), salt=b"key of a kept analysis")
        self._cipher, self._file = AESGCM(bytes.fromhex(key)), folder / _name(path, key, options)
        with suppress(OSError, ValueError, InvalidTag, pickle.UnpicklingError):
            content = self._file.read_bytes()
            plain = self._cipher.decrypt(content[:_NONCE], content[_NONCE:], self._file.name.encode())
            self._file.touch()
            self.data = _restored(plain, path, options)

    def keep(self, analysis: Analysis) -> None:
        if self._file is None or isinstance(self.data, Analysis):
            return
        _Pickler(plain := io.BytesIO(), analysis).dump(analysis)
        if plain.tell() > _MOST_BYTES:
            return
        nonce, folder = os.urandom(_NONCE), self._file.parent
        with suppress(OSError):  # such as a full disk
            for old in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True)[_MOST_KEPT - 1 :]:
                old.unlink()
            with NamedTemporaryFile(dir=folder, delete=False) as file:
                file.write(nonce + self._cipher.encrypt(nonce, plain.getvalue(), self._file.name.encode()))
            os.replace(file.name, self._file)


def _name(path: str, key: str, options: Options) -> str:
    code, package = hashlib.sha256(), Path(clusterreport.__file__).parent
    for file in sorted(package.rglob("*.*")):
        if "__pycache__" not in file.parts and file.is_file():
            code.update(file.read_bytes())
    inputs = {
        role: hash_file(file) for role, file in side_files(options).items() if role not in AFTER_ANALYSIS
    }
    asked = options.model_dump(exclude=set(AFTER_ANALYSIS))
    return digest([path, key, inputs, asked, versions(), code.hexdigest()])


def _is_private(folder: Path) -> bool:
    """Anyone who has the data and could write there could have code run."""
    found = folder.stat()
    return not hasattr(os, "getuid") or (found.st_uid == os.getuid() and not found.st_mode & 0o077)


def _identity(data: Dataset) -> str:
    """A sentence model may have changed since, too."""
    return digest([data.sha256, [each.to_dict() for each in data.preparation.encoders if each.is_embedding]])


class _Pickler(pickle.Pickler):
    """Leaves out the table, which is read again."""

    def __init__(self, file: io.BytesIO, analysis: Analysis) -> None:
        super().__init__(file, protocol=5)
        data = analysis.data
        self._left_out = {id(data): _identity(data)} | (
            {id(analysis.table): "table"} if analysis.table else {}
        )

    def persistent_id(self, thing: Any) -> str | None:
        return self._left_out.get(id(thing))


def _restored(plain: bytes, path: str, options: Options) -> Analysis:
    cases, data = read_and_prepare(path, options)
    left_out = {_identity(data): data, "table": cases.table}

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            if name not in left_out:
                raise pickle.UnpicklingError("it is of other data")
            return left_out[name]

    return Unpickler(io.BytesIO(plain)).load()
