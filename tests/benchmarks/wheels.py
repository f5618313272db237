"""Pinned wheels, downloaded when first needed and unpacked to be read."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SOURCES = Path.home() / ".cache" / "effects-corpus"
ENVIRONMENTS = Path.home() / ".cache" / "effects-environments"
# Wheels need no build step, so none of their code runs. One Python version picks the same wheels
# whichever Python runs the benchmark.
ONLY_WHEELS = ["--only-binary=:all:", "--python-version=3.13", "--ignore-requires-python"]


def pip(command, *words):
    line = [sys.executable, "-m", "pip", command, "-qq", "--no-deps", *map(str, words)]
    if subprocess.run(line, stdout=sys.stderr).returncode:
        sys.exit(f"this failed: {' '.join(line[2:])}")


def unpacked(package):
    root = SOURCES / f"{package['name']}-{package['version']}"
    if root.exists():
        return root
    SOURCES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SOURCES) as folder:
        pip("download", *ONLY_WHEELS, "-d", folder, f"{package['name']}=={package['version']}")
        (wheel,) = Path(folder).glob("*.whl")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != package["wheel_sha256"]:
            sys.exit(f"{wheel.name} is not the wheel that was pinned")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(Path(folder, "tree"))
        Path(folder, "tree").rename(root)
    return root


def environment_of(package):
    if package["dependencies"] == "-":
        return empty_environment()
    return _environment(f"{package['name']}-{package['version']}", package["dependencies"].split())


def empty_environment():
    """Keeps the product from reading the packages that are installed beside it."""
    return _environment("empty", [])


def _environment(name, pins):
    """Laid out as a virtual environment, but with no interpreter."""
    root = ENVIRONMENTS / name
    if root.exists():
        return root
    ENVIRONMENTS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ENVIRONMENTS) as folder:
        draft = Path(folder, "environment")
        site = draft / "lib" / "python3.13" / "site-packages"
        site.mkdir(parents=True)
        (draft / "pyvenv.cfg").write_text(
            "version = 3.13.0\ninclude-system-site-packages = false\n"
        )
        if pins:
            pip("install", *ONLY_WHEELS, "--no-compile", "--target", site, *pins)
        draft.rename(root)
    return root
