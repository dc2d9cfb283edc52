"""Run a bundle again, in a temporary folder, and compare."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clusterreport.bundle.config import SIDE_FILES, bundle_options
from clusterreport.bundle.inputs import find_data, find_file
from clusterreport.bundle.manifest import EARLIER, FORMAT, SENTENCE_MODEL, read_manifest
from clusterreport.runner.failure import keeping_failed_notebook
from clusterreport.runner.kernel import Kernel
from clusterreport.runner.report import build
from clusterreport.version import __version__


def reproduce(
    bundle: Path, given: Mapping[str, Any], jobs: Any, tell: Callable[[str], None]
) -> tuple[list[str], list[str]]:
    """The differences in results, and those in package versions. `given` holds moved inputs, by role."""
    manifest = read_manifest(bundle)
    if (made_by := manifest.versions.get("clusterreport")) != __version__ or manifest.format != FORMAT:
        tell(
            f"This bundle (format {manifest.format}) was made by clusterreport {made_by}, and this is "
            f"{__version__} (format {FORMAT}). Results can differ between versions: for an exact check, "
            "install the one that made it."
        )
    source = find_data(bundle, manifest.data, given.get("data"))
    # Only files that the manifest vouches for are read, whatever the config names. No deck is made.
    needed = {role: wanted for role, wanted in manifest.side_files.items() if role != "deck_template"}
    paths = dict.fromkeys(SIDE_FILES) | {
        role: find_file(bundle, role, wanted, given.get(role)) for role, wanted in needed.items()
    }
    paths["like"] = bundle / EARLIER if EARLIER in manifest.files else None
    # Clusters that changed are a difference to report, and no reason to stop.
    options = bundle_options(
        bundle, **paths, jobs=jobs, formats=[], include_data=False, clusters_checksum=None
    )
    if model := manifest.versions.get(SENTENCE_MODEL):
        options = options.model_copy(update={"text_model": model})
    if options.notebook is not None:
        tell(f"This bundle has its own template. The code in {options.notebook} will now run.")
    with TemporaryDirectory(prefix="clusterreport-") as scratch, Kernel() as kernel:
        with keeping_failed_notebook(bundle):
            build(source, options, kernel, Path(scratch))
        from clusterreport.bundle.compare import result_differences, version_differences

        return result_differences(bundle, Path(scratch)), version_differences(bundle, Path(scratch))
