"""Where the notebooks and templates are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, a checkout beside it.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
TEMPLATES = _ROOT / "templates"
