import errno
import json
import shutil
import signal
from pathlib import Path

import pytest

from clusterreport.bundle.folder import install
from clusterreport.bundle.manifest import hash_file, read_manifest, write_record
from clusterreport.errors import InputError


@pytest.fixture
def new_files(tmp_path, old_bundle):
    """A later bundle, which has no PDF and no data."""
    made = tmp_path / "made"
    made.mkdir()
    files = {name: made / name for name in ("report.html", "labels.csv", "config.yaml")}
    for name, path in files.items():
        path.write_text(f"new {name}")
    hashes = {name: hash_file(path) for name, path in files.items()}
    write_record(made / "manifest.json", read_manifest(old_bundle).model_dump() | {"files": hashes})
    return files | {"manifest.json": made / "manifest.json"}


def test_a_rerun_leaves_no_file_of_the_old_bundle(old_bundle, new_files, contents):
    assert install(new_files, old_bundle) == []
    assert contents(old_bundle) == contents("made")
    assert {path.name for path in old_bundle.iterdir()} == new_files.keys()


def test_added_and_edited_files_survive_any_number_of_reruns(old_bundle, new_files, contents):
    mine = {"notes.txt": b"added", "data/more.csv": b"added below", "scores.csv": b"edited, no longer made"}
    for name, content in (mine | {"report.html": b"edited"}).items():
        (old_bundle / name).write_bytes(content)
    assert install(new_files, old_bundle) == ["Your version of report.html is now report.kept.html."]
    (old_bundle / "report.html").write_bytes(b"edited again")
    install(new_files, old_bundle)
    install(new_files, old_bundle)
    kept = {"report.kept.html": b"edited", "report.kept-2.html": b"edited again"}
    assert contents(old_bundle) == contents("made") | mine | kept


def test_an_edited_manifest_is_kept_and_cannot_claim_files_outside(old_bundle, new_files):
    fields = json.loads((old_bundle / "manifest.json").read_text())
    fields["files"] |= dict.fromkeys(
        ["../../data.csv", str(Path("data.csv").resolve())], hash_file(Path("data.csv"))
    )
    (old_bundle / "manifest.json").write_text(json.dumps(fields))
    install(new_files, old_bundle)
    assert Path("data.csv").exists()
    assert json.loads((old_bundle / "manifest.kept.json").read_text()) == fields


def test_inputs_that_lie_in_the_bundle_survive(old_bundle, new_files):
    data, labels = old_bundle / "data" / "shops.csv", (old_bundle / "labels.csv").read_bytes()
    install(new_files, old_bundle, keep=[data, old_bundle / "labels.csv"])
    assert data.exists()
    assert (old_bundle / "labels.kept.csv").read_bytes() == labels


@pytest.mark.parametrize("name", ["thesis.docx", "manifest.json"])
def test_a_folder_that_is_not_a_bundle_is_left_alone(tmp_path, new_files, contents, name):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / name).write_text('{"format": 1, "files": {}}')
    before = contents(tmp_path / "mine")
    with pytest.raises(InputError, match="not a report bundle"):
        install(new_files, tmp_path / "mine")
    assert contents(tmp_path / "mine") == before


def test_a_bundle_of_a_later_format_is_left_alone(old_bundle, new_files):
    (old_bundle / "manifest.json").write_text('{"format": 4, "generator": "clusterreport"}')
    with pytest.raises(InputError, match="Upgrade"):
        install(new_files, old_bundle)


def before_call(monkeypatch, owner, name, number, action):
    original, calls = getattr(owner, name), iter(range(1000))

    def patched(*args):
        if next(calls) == number:
            action()
        return original(*args)

    monkeypatch.setattr(owner, name, patched)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("owner", "name", "calls"), [(shutil, "copyfile", 4), (Path, "rename", 13)])
def test_a_failure_at_any_step_leaves_the_old_bundle_whole(
    old_bundle, new_files, contents, owner, name, calls
):
    (old_bundle / "report.html").write_text("edited")
    before = contents("reports")
    for number in range(calls):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
            before_call(patch, owner, name, number, fill_disk)
            install(new_files, old_bundle)
        assert contents("reports") == before


def test_ctrl_c_waits_until_the_swap_is_complete(old_bundle, new_files, contents, monkeypatch):
    before_call(monkeypatch, Path, "rename", 3, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        install(new_files, old_bundle)
    assert contents(old_bundle) == contents("made")


@pytest.mark.parametrize("hidden", [".DS_Store", "._report.html", ".gitkeep", "Thumbs.db", "desktop.ini"])
def test_a_folder_with_only_hidden_files_counts_as_empty(hidden, new_files, tmp_path, contents):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / hidden).write_bytes(b"stays")
    install(new_files, tmp_path / "out")
    assert contents(tmp_path / "out") == contents("made") | {hidden: b"stays"}
