"""Getting data and results out."""

from dataclasses import asdict

import pyarrow as pa

from rigwatch.core.actions.findings import list_findings
from rigwatch.core.actions.logbook import history
from rigwatch.core.actions.lookup import Test, find_cycle_numbered, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.actions.status import status
from rigwatch.core.actions.tables import encode
from rigwatch.core.errors import InputError
from rigwatch.core.samples.store import TIME, SampleFile
from rigwatch.core.words import Export, Format, Kind, Verdict
from rigwatch.db import datasets
from rigwatch.db.tables import Cycle

_MOMENT = pa.timestamp("s", "UTC")


def export(
    actor: Actor, test: Test, what: Export, cycle: int | None = None, format: Format = Format.CSV
) -> bytes:
    """`cycle` is needed for samples and channels, and narrows the others to that cycle."""
    return encode(export_table(actor, test, what, cycle), format)


def export_status(actor: Actor, format: Format = Format.CSV) -> bytes:
    schema = pa.schema(
        {"name": "str", "light": "str", "reason": "str", "cycles": "i8", "hours": "f8"}
        | {"target_hours": "f8", "newest_data": _MOMENT, "simulated": "bool", "activity": "str"}
        | {"finding": "i8", "owner": "str", "left_out": "str"}
    )
    rows = [
        asdict(own) | {"finding": own.finding_id, "left_out": ", ".join(own.left_out.values())}
        for own in status(actor)
    ]
    return encode(pa.Table.from_pylist(rows, schema), format)


def export_table(actor: Actor, test: Test, what: Export, cycle: int | None = None) -> pa.Table:
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        chosen = None if cycle is None else find_cycle_numbered(session, dataset, cycle)
    if what in (Export.SAMPLES, Export.CHANNELS):
        if chosen is None:
            raise InputError(f"Say which cycle's {what} to export, with --cycle.")
        return (_samples if what == Export.SAMPLES else _channels)(actor, chosen)
    if what == Export.FINDINGS:
        return _findings(actor, dataset.id, cycle)
    table = (_scores if what == Export.SCORES else _tags)(actor, dataset.id)
    if chosen is None:
        return table
    return (
        table.filter([number == cycle for number in table["cycle"].to_pylist()])
        if len(table)
        else table
    )


def _samples(actor: Actor, cycle: Cycle) -> pa.Table:
    with actor.site.database.read() as session:
        channels = datasets.channels(session, cycle.dataset_id)
    stored = SampleFile(actor.site.home.samples(cycle.dataset_id) / cycle.file).table()
    present = set(stored.column_names)
    names = {TIME: TIME} | {
        own.key: f"{own.name} #2" if own.name == TIME else own.name
        for own in channels
        if own.key in present
    }
    return stored.select(list(names)).rename_columns(list(names.values()))


def _scores(actor: Actor, dataset_id: int) -> pa.Table:
    from rigwatch.core.actions.grid import cycle_scores  # loads the detectors

    cycles = cycle_scores(actor, dataset_id)
    numbers = {"ensemble": cycles.ensemble, "severity": cycles.severity}
    numbers |= {own.key: cycles.scores[:, at] for at, own in enumerate(cycles.detectors)}
    return pa.table(
        {"cycle": cycles.numbers, "source": pa.array(cycles.sources, "str")}
        | {name: pa.array(values, from_pandas=True) for name, values in numbers.items()}
        | {"reference": cycles.in_reference, "leading_channel": pa.array(cycles.leading, "str")}
    )


def _channels(actor: Actor, cycle: Cycle) -> pa.Table:
    from rigwatch.core.actions.cycle import cycle_report  # loads the detectors

    report = cycle_report(actor, cycle.dataset_id, cycle.id)
    if report.severity is None:
        raise InputError(f"Cycle {cycle.number} has no score yet; `rigwatch analyse` says why.")
    numbers = ["severity", "error", "usual_error", *report.detectors]
    schema = {"rank": "i8", "channel": "str", "unit": "str"} | dict.fromkeys(numbers, "f8")
    rows = [
        {"rank": rank, "channel": own.name}
        | asdict(own)
        | dict(zip(report.detectors, own.scores, strict=True))
        for rank, own in enumerate(report.channels, start=1)
    ]
    return pa.Table.from_pylist(rows, pa.schema(schema | {"cause": "str"}))


def _findings(actor: Actor, dataset_id: int, cycle: int | None) -> pa.Table:
    schema = pa.schema(
        {"finding": "i8", "channel": "str", "kind": "str"}
        | {
            "first_cycle": "i8",
            "raised_cycle": "i8",
            "last_cycle": "i8",
            "tag": "str",
            "state": "str",
        }
        | {
            "light": "str",
            "severity": "f8",
            "owner": "str",
            "suggested_tag": "str",
            "repeats": "i8",
            "words": "str",
        }
    )
    rows = [
        vars(own)
        | vars(member)
        | {"kind": Kind.MACHINE if own.kind == Kind.LIMIT else own.kind}
        | {"finding": own.id, "suggested_tag": own.suggested, "repeats": len(own.repeats)}
        for own in list_findings(actor, dataset_id)
        for member in own.members
        if cycle is None or member.first_cycle <= cycle <= member.last_cycle
    ]
    return pa.Table.from_pylist(rows, schema)


def _tags(actor: Actor, dataset_id: int) -> pa.Table:
    schema = pa.schema(
        {"time": _MOMENT, "user": "str", "cycle": "i8", "channel": "str", "tag": "str"}
        | {"comment": "str", "finding": "i8", "withdrawn": _MOMENT, "id": "i8"}
    )
    rows = [
        asdict(own) | {"tag": own.act}
        for own in history(actor, dataset_id)
        if isinstance(own.act, Verdict)
    ]
    return pa.Table.from_pylist(rows, schema)
