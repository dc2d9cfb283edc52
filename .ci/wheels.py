"""Check that the dependencies and extras resolve to wheels alone on each platform and Python."""

import ast
import os
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement


class Platform(NamedTuple):
    target: str  # as uv names it
    system: str
    machine: str
    has_pdf: bool
    macos: int = 0


EXTRAS = ("dask", "lab", "text")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "Windows": Platform("x86_64-pc-windows-msvc", "win32", "AMD64", has_pdf=True),
    "Linux x86-64": Platform("x86_64-manylinux_2_28", "linux", "x86_64", has_pdf=True),
    "ARM Linux": Platform("aarch64-manylinux_2_28", "linux", "aarch64", has_pdf=False),
    "macOS 14": Platform("aarch64-apple-darwin", "darwin", "arm64", has_pdf=False, macos=14),
    "macOS 15": Platform("aarch64-apple-darwin", "darwin", "arm64", has_pdf=True, macos=15),
}
_DARWIN_MINUS_MACOS = 9
_UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "proxy": "ALL_PROXY",
    "cert": "SSL_CERT_FILE",
}


def pip_settings() -> dict[str, str]:
    """pip's index settings, as the environment variables that uv reads."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    settings = dict(line.split("=", 1) for line in listed.splitlines())
    return {
        variable: ast.literal_eval(settings[f"{section}.{name}"])
        for section in ("global", "install", ":env:")  # from weakest to strongest
        for name, variable in _UV_VARIABLES.items()
        if f"{section}.{name}" in settings
    }


def requirements(platform: Platform, python: str) -> list[str]:
    """Our markers are evaluated here, because uv knows no kernel version for a target."""
    darwin = f"Darwin Kernel Version {platform.macos + _DARWIN_MINUS_MACOS}.0.0"
    environment = {
        "sys_platform": platform.system,
        "platform_machine": platform.machine,
        "platform_version": darwin if platform.macos else "",
        "python_version": python,
    }
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    project = settings["project"]
    extras = [text for extra in EXTRAS for text in project["optional-dependencies"][extra]]
    return [
        text.partition(";")[0]
        for text in project["dependencies"] + extras
        if (marker := Requirement(text).marker) is None or marker.evaluate(environment)
    ]


def problem(platform: Platform, python: str, settings: dict[str, str]) -> str | None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--only-binary=:all:"]
    command += [f"--python={sys.executable}", "--index-strategy=unsafe-best-match"]  # as pip chooses
    command += [f"--python-platform={platform.target}", f"--python-version={python}"]
    result = subprocess.run(
        command,
        input="\n".join(requirements(platform, python)),
        env=os.environ | settings | {"MACOSX_DEPLOYMENT_TARGET": f"{platform.macos}.0"},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        return result.stderr
    if platform.has_pdf and "plutoprint==" not in result.stdout:
        return "the PDF engine is left out"
    return None


def main() -> int:
    settings, status = pip_settings(), 0
    for name, python in product(PLATFORMS, PYTHONS):
        found = problem(PLATFORMS[name], python, settings)
        print(f"{name}, Python {python}: {found or 'wheels only'}")
        status = 1 if found else status
    return status


if __name__ == "__main__":
    sys.exit(main())
