import re
from pathlib import Path

from typer.main import get_command

from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.server.cli import app

DOCS = Path(__file__).parents[1] / "docs"


def test_every_command_option_and_detector_is_in_the_manual():
    rows = (DOCS / "commands.md").read_text("utf-8").splitlines()
    for name, command in get_command(app).commands.items():
        [row] = [own for own in rows if own.startswith(f"| `{name} ")]
        options = [
            [*own.opts, *own.secondary_opts] for own in command.params if own.opts[0][0] == "-"
        ]
        assert [
            own for own in options if own != ["--home"] and not any(word in row for word in own)
        ] == []
    methods = (DOCS / "methods.md").read_text("utf-8")
    assert all(f"| {detector.title} |" in methods for detector in DETECTORS.values())


def test_the_python_example_prints_what_it_says(capsys):
    [example] = re.findall(
        r"```python\n(.*?)```", (DOCS / "commands.md").read_text("utf-8"), re.DOTALL
    )
    exec(example, {})
    assert capsys.readouterr().out == "T_oil\n"
