"""Where sentence models, embeddings and analyses are kept between runs, outside any bundle."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


def cache_folder(name: str = "embeddings") -> Path:
    """Only its owner may read it. Where it cannot be written, a temporary one serves for this run."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("CLUSTERREPORT_CACHE") or user_cache_path("clusterreport")) / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return Path(_temporary().name)
    return folder if os.access(folder, os.W_OK) else Path(_temporary().name)


@cache
def _temporary() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="clusterreport-")
