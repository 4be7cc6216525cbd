"""The `rigwatch` command. Heavy libraries load inside the commands, so that --help is instant."""

import csv
import io
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from rigwatch.core.errors import InputError, RigwatchError
from rigwatch.core.words import DateOrder, Export, Format, OnClash, Role, Step, Verdict

if TYPE_CHECKING:
    from rigwatch.server.connection import Connection

app = typer.Typer(
    help="Find the channel that is going wrong on a durability test rig.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Name = Annotated[str, Argument(help="The test's name.", metavar="NAME")]
HomeFolder = Annotated[
    Path | None,
    Option("--home", help="The data folder. Default: RIGWATCH_HOME, else the user data folder."),
]
Host = Annotated[str, Option(help="A loopback address.")]
Port = Annotated[int | None, Option(min=0, max=65535, help="Default: the first free from 8501.")]
CycleNumber = Annotated[int | None, Option("--cycle", help="The cycle's number.")]


def _connect(folder: Path | None) -> AbstractContextManager["Connection"]:
    from rigwatch.core.home import Home
    from rigwatch.server.connection import connect

    return connect(Home.locate(folder))


def _names(listed: str) -> list[str]:
    """Split at commas; a name that holds one goes in double quotes."""
    return [name.strip() for name in next(csv.reader([listed], skipinitialspace=True), []) if name]


@app.command()
def demo(
    host: Host = "127.0.0.1",
    port: Port = None,
    browser: Annotated[bool, Option(help="Open the site in a browser.")] = True,
    home: HomeFolder = None,
) -> None:
    """Add three simulated rigs, serve the site and open it."""
    from rigwatch.core.home import Home
    from rigwatch.server import serving

    serving.serve(Home.locate(home), host, port, demo=True, browser=browser)


@app.command()
def serve(host: Host = "127.0.0.1", port: Port = None, home: HomeFolder = None) -> None:
    """Serve the site and run its jobs, until interrupted."""
    from rigwatch.core.home import Home
    from rigwatch.server import serving

    serving.serve(Home.locate(home), host, port, demo=False, browser=False)


@app.command("import")
def import_(
    name: Name,
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="CSV or Parquet files, or folders.")
    ],
    cycle_column: Annotated[str | None, Option(help="The column that numbers the cycles.")] = None,
    time_column: Annotated[str | None, Option(help="The column that holds the time.")] = None,
    inputs: Annotated[str, Option(metavar="A,B", help="The channels that set the load.")] = "",
    ignore: Annotated[str, Option(metavar="A,B", help="Channels to keep but never score.")] = "",
    date_order: Annotated[DateOrder | None, Option(help="For dates like 03/04/2026.")] = None,
    decimal: Annotated[Literal[".", ","] | None, Option(help="For numbers like 1,200.")] = None,
    on_clash: Annotated[
        OnClash | None, Option(help="For a different file that claims a stored cycle.")
    ] = None,
    home: HomeFolder = None,
) -> None:
    """Import files into a test. One file is one cycle, unless a cycle column is named."""
    from rigwatch.server.console import follow

    options = {"cycle_column": cycle_column, "time_column": time_column, "ignore": _names(ignore)}
    with _connect(home) as site:
        job_id = site.call(
            "import_files",
            name=name,
            paths=[path.absolute() for path in paths],
            options=options | {"date_order": date_order, "decimal": decimal},
            inputs=_names(inputs),
            on_clash=on_clash,
        )
        job = follow(site, job_id)
    for line in job["notes"] + job["refused"]:
        print(line, file=sys.stderr)
    if job["message"]:
        print(f"{job['test']}: {job['message']}")
    if job["refused"]:
        raise typer.Exit(1)
    if job["error"]:
        raise RigwatchError(job["error"])


@app.command()
def analyse(
    name: Name,
    reference: Annotated[
        str | None, Option(metavar="1-10", help="The cycles to take as healthy from now on.")
    ] = None,
    home: HomeFolder = None,
) -> None:
    """Bring every result of a test up to date, and wait for it."""
    from rigwatch.server.console import follow

    with _connect(home) as site:
        job = follow(site, site.call("analyse", test=name, reference=reference))
        if job["error"]:
            raise RigwatchError(job["error"])
        for test in site.call("status"):
            if test["id"] == job["test_id"]:
                print(f"{test['name']}: {test['light']}. {test['reason']}")


@app.command()
def status(
    format: Annotated[Literal["table", "csv", "json"], Option()] = "table", home: HomeFolder = None
) -> None:
    """Show each test's light and its reason, worst first."""
    from rigwatch.server.console import print_status, write_bytes

    with _connect(home) as site:
        if format == "table":
            print_status(site.call("status"))
        else:
            write_bytes(site.call("export_status", format=format))


@app.command()
def tag(
    name: Name,
    verdict: Annotated[Verdict, Argument()],
    finding: Annotated[int | None, Option(help="The finding's id.")] = None,
    cycle: CycleNumber = None,
    channel: Annotated[str | None, Option(help="The channel's name.")] = None,
    comment: Annotated[str, Option()] = "",
    home: HomeFolder = None,
) -> None:
    """Tag a finding, a cycle or a channel."""
    with _connect(home) as site:
        entry = site.call(
            "tag",
            test=name,
            verdict=verdict,
            finding=finding,
            cycle=cycle,
            channel=channel,
            comment=comment,
        )
    places = [
        entry["channel"],
        *(f"{own} {entry[own]}" for own in ("cycle", "finding") if entry[own] is not None),
    ]
    print(f"Tagged {', '.join(filter(None, places))} as {verdict}; entry {entry['id']}.")


@app.command()
def finding(
    name: Name,
    ids: Annotated[list[int], Argument(metavar="ID...")],
    acknowledge: Annotated[bool, Option("--acknowledge", help="It has been seen.")] = False,
    owner: Annotated[str | None, Option(help="Who has it; empty for nobody.")] = None,
    comment: Annotated[str | None, Option()] = None,
    resolve: Annotated[bool, Option("--resolve", help="Stop holding the light.")] = False,
    home: HomeFolder = None,
) -> None:
    """Acknowledge, assign, comment on or resolve findings."""
    steps = {
        Step.ACKNOWLEDGE: "" if acknowledge else None,
        Step.ASSIGN: owner,
        Step.COMMENT: comment,
        Step.RESOLVE: "" if resolve else None,
    }
    if set(steps.values()) == {None}:
        raise InputError("Give --acknowledge, --owner, --comment or --resolve.")
    with _connect(home) as site:
        for step, words in steps.items():
            if words is not None:
                for entry in site.call(
                    "handle_findings", test=name, ids=ids, act=step, comment=words
                ):
                    print(f"Finding {entry['finding']}: {step}; entry {entry['id']}.")


@app.command()
def repair(
    name: Name,
    channel: str,
    cycle: Annotated[
        int | None, Option(help="The first good cycle. Default: the next to arrive.")
    ] = None,
    comment: Annotated[str, Option()] = "",
    home: HomeFolder = None,
) -> None:
    """Trust a channel again that was tagged as a defect sensor."""
    with _connect(home) as site:
        entry = site.call("repair", test=name, channel=channel, cycle=cycle, comment=comment)
    print(f"{entry['channel']} counts again after cycle {entry['cycle']}; entry {entry['id']}.")


@app.command()
def undo(
    name: Name, entries: Annotated[list[int], Argument(metavar="ENTRY...")], home: HomeFolder = None
) -> None:
    """Take back tags or other steps, by the entry numbers that they printed."""
    with _connect(home) as site:
        site.call("undo", test=name, entry_ids=entries)
    print("Undone.")


@app.command()
def limits(
    name: Name,
    channel: str,
    low: Annotated[float | None, Option(help="Default: none.")] = None,
    high: Annotated[float | None, Option(help="Default: none.")] = None,
    home: HomeFolder = None,
) -> None:
    """Replace a channel's hard limits. A reading past one turns the light red at once."""
    with _connect(home) as site:
        site.call("set_limits", test=name, limits={channel: (low, high)})
    given = [
        f"{side} {limit:g}" for side, limit in (("low", low), ("high", high)) if limit is not None
    ]
    print(f"Limits of {channel}: {', '.join(given) or 'none'}.")


@app.command()
def close(
    name: Name, reopen: Annotated[bool, Option("--reopen")] = False, home: HomeFolder = None
) -> None:
    """Close a finished test, so that its data is no longer waited for."""
    with _connect(home) as site:
        site.call("close_test", test=name, closed=not reopen)
    print(f"{name} is {'open' if reopen else 'closed'}.")


@app.command()
def export(
    name: Name,
    what: Annotated[Export, Argument()],
    cycle: CycleNumber = None,
    format: Annotated[
        Format | None, Option(help="Default: by the output's ending, else csv.")
    ] = None,
    output: Annotated[Path | None, Option(help="Default: standard output.")] = None,
    home: HomeFolder = None,
) -> None:
    """Export a test's samples, scores, ranked channels, findings or tags."""
    from rigwatch.server.console import write_bytes

    ending = output.suffix.lower()[1:] if output else ""
    format = format or (Format(ending) if ending in list(Format) else Format.CSV)
    if format is Format.PARQUET and output is None and sys.stdout.isatty():
        raise InputError("Parquet is not text; give a file with --output.")
    with _connect(home) as site:
        content = site.call("export", test=name, what=what, cycle=cycle, format=format)
    if output is None:
        write_bytes(content)
    else:
        output.write_bytes(content)


@app.command()
def roles(
    name: Name,
    role: Annotated[Role | None, Argument(help="The role to give.")] = None,
    channels: Annotated[list[str] | None, Argument(metavar="[CHANNEL]...")] = None,
    home: HomeFolder = None,
) -> None:
    """List a test's channels with their roles, after giving ROLE to any that are named."""
    from rich.text import Text

    from rigwatch.server.console import print_table

    if role and not channels:
        raise InputError(f"Name the channels that are to be {role}.")
    with _connect(home) as site:
        if role and channels:
            site.call("set_roles", test=name, roles=dict.fromkeys(channels, role))
        listed = site.call("list_channels", test=name)
    headers = ["name", "unit", "role"]
    print_table(headers, [[Text(channel[header]) for header in headers] for channel in listed])


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A "°C" must not end a command on a terminal that cannot show it.
            stream.reconfigure(errors="replace")
    try:
        app()
    except RigwatchError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
