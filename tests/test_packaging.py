import doctest
import importlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("core", "db", "migrations", "pages", "server", "ui")
SOURCES = sorted(
    path.relative_to(ROOT)
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
)
WITH_EXAMPLES = [
    path for path in SOURCES if path.suffix == ".py" and ">>> " in (ROOT / path).read_text("utf-8")
]


def test_the_wheel_lists_every_folder_and_asset():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    for path in SOURCES:
        package = ".".join(["rigwatch", *path.parent.parts])
        assert package in listed["packages"]
        assert path.suffix == ".py" or any(
            map(path.match, listed["package-data"].get(package, []))
        ), path


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=str)
def test_the_examples_in_docstrings_hold(path):
    module = importlib.import_module(
        ".".join(["rigwatch", *path.with_suffix("").parts]).removesuffix(".__init__")
    )
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
