"""Put finished files into a folder: all of them or none, and never over a user's own."""

import filecmp
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from clusterreport.bundle.interrupts import uninterrupted
from clusterreport.bundle.manifest import MANIFEST, read_manifest, unedited_files
from clusterreport.errors import InputError

_HIDDEN_BY_THE_SYSTEM = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir"}


def check_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise InputError(f"'{existing}' is not a folder. Choose another place with --out.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"You may not write to '{existing}'. Choose another folder with --out.")


def check_bundle_target(folder: Path) -> None:
    """A bundle may go where there is nothing, an empty folder or an earlier bundle."""
    check_writable(folder)
    if folder.is_dir():
        with _locked(folder):
            _refuse_foreign(folder)


def install(
    files: Mapping[str, Path], folder: Path, record: str = MANIFEST, keep: Collection[Path] = ()
) -> list[str]:
    """Replace the files that `folder`'s record lists by copies of `files`, among them the new record.

    Added files stay. Edited ones, and the inputs in `keep`, get a new name if theirs is needed.
    Returns a sentence for each of those.
    """
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Only renames follow the copying, so it must be to the same file system.
    with staging_folder(folder if folder.is_dir() else folder.parent) as staging:
        for name, source in files.items():
            _copy_durably(source, staging / "new" / name)
        with _locked(folder.parent), uninterrupted():
            if not folder.exists():
                (staging / "new").rename(folder)
                return []
        with _locked(folder), uninterrupted():
            if record == MANIFEST:
                _refuse_foreign(folder)
            return _exchange(sorted(files, key=lambda name: name == record), staging, folder, record, keep)


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """For files that will be moved out. On Windows they would keep a temporary one's owner-only access."""
    staging = parent / f".clusterreport-{secrets.token_hex(6)}"
    try:
        staging.mkdir()
        yield staging
    finally:
        with uninterrupted():
            shutil.rmtree(staging, ignore_errors=True)


def free_name(path: Path, mark: str) -> Path:
    """An unused name beside `path`: report.kept.html, then report.kept-2.html and so on."""
    names = (path.with_stem(f"{path.stem}.{mark}{f'-{n}' if n > 1 else ''}") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _refuse_foreign(folder: Path) -> None:
    if not all(map(_is_hidden, folder.iterdir())):
        try:
            read_manifest(folder)
        except InputError as error:
            raise InputError(f"{error} It is left as it is. Choose another folder with --out.") from None


def _is_hidden(path: Path) -> bool:
    """A folder with only such files looks empty to its owner."""
    return path.name.startswith(".") or path.name.lower() in _HIDDEN_BY_THE_SYSTEM


def _exchange(
    names: list[str], staging: Path, folder: Path, record: str, keep: Collection[Path]
) -> list[str]:
    """Swap file by file, and back on any failure.

    The folder itself stays, since a shell or Jupyter may be working in it.
    """
    inputs = {path.resolve() for path in keep}
    replaceable = {name for name in unedited_files(folder / record) if folder / name not in inputs}
    stale = sorted(replaceable - set(names))
    moved: list[tuple[Path, Path]] = []
    notes = []

    def move(source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
        moved.append((source, target))

    try:
        for name in stale + names:
            path, new = folder / name, staging / "new" / name
            if name in replaceable:
                move(path, staging / "old" / name)
            elif path.is_file() and filecmp.cmp(path, new, shallow=False):
                continue
            elif os.path.lexists(path):
                kept = free_name(path, "kept")
                move(path, kept)
                notes.append(f"Your version of {name} is now {kept.name}.")
            if name in names:
                move(new, path)
    except BaseException:
        for source, target in reversed(moved):
            target.rename(source)
        raise
    for name in stale:
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # not empty
                (folder / parent).rmdir()
    return notes


def _copy_durably(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    with target.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Let one run at a time change a folder, where the file system can lock one."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
