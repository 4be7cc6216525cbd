"""Install Rigwatch into .venv if need be, then run it. Needs nothing but Python.

python3 scripts/run.py demo     any rigwatch command
python3 scripts/run.py test     the tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")


def install(target: str) -> None:
    """Does nothing if these requirements are installed already."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{hashlib.sha256(wanted + target.encode()).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not shutil.which("pip", path=BIN):
        venv.create(VENV, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", "constraints.txt", "-e", target], cwd=ROOT, check=True)
    stamp.touch()


def test(arguments: list[str]) -> int:
    install(".[dev]")
    browsers = (
        os.environ.get("RIGWATCH_CHROMIUM", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    if not any(map(shutil.which, browsers)):
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)
    return subprocess.run([PYTHON, "-m", "pytest", *arguments], cwd=ROOT).returncode


def rigwatch(arguments: list[str]) -> int:
    install(".")
    command = [PYTHON, "-P", "-m", "rigwatch", *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)
    return subprocess.run(command).returncode


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Rigwatch needs Python 3.11 or newer.")
    try:
        sys.exit(test(sys.argv[2:]) if sys.argv[1:2] == ["test"] else rigwatch(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the lines above say why.")
