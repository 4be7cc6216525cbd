"""Giving staged cycles their rows: new, a revision, or already there."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
from natsort import natsort_keygen, ns

from rigwatch.core.errors import InputError
from rigwatch.core.home import Home
from rigwatch.core.ingest.headers import same_unit
from rigwatch.core.ingest.staging import StagedCycle, StagedFile
from rigwatch.core.samples.files import sync_folder
from rigwatch.core.words import OnClash, listed
from rigwatch.db import datasets, results
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Cycle, Dataset, Revision, now

natural_order = natsort_keygen(alg=ns.PATH | ns.IGNORECASE)


@dataclass(frozen=True)
class Source:
    name: str
    origin: str | None = None
    stamp: str | None = None


class Intake:
    """Takes in several files within one transaction. Call `finish` before committing."""

    def __init__(
        self, session: Session, dataset: Dataset, home: Home, staging: Path, arrived: datetime
    ) -> None:
        self._session = session
        self._dataset = dataset
        self._staging = staging
        self._arrived = arrived
        self._folder = home.samples(dataset.id)
        self._folder.mkdir(parents=True, exist_ok=True)
        self.channels = {channel.key: channel for channel in datasets.channels(session, dataset.id)}
        self._cycles = datasets.cycles(session, dataset.id)
        self._by_name: defaultdict[str, list[Cycle]] = defaultdict(list)
        for cycle in self._cycles:
            self._by_name[cycle.label or Path(cycle.source).name].append(cycle)
        self._by_content = {(cycle.file, cycle.started_at): cycle for cycle in self._cycles}
        self._changed: dict[Cycle, StagedCycle] = {}
        self._repaired = False

    def take(self, source: Source, staged: StagedFile, on_clash: OnClash | None) -> Counter[str]:
        """Counts the cycles that were added, revised and unchanged.

        Raises `InputError`, with nothing changed, if any cycle of the file cannot be placed.
        """
        if self.channels and not self.channels.keys() & staged.channels.keys():
            names = listed([own.name for own in self.channels.values()])
            raise InputError(f"it has none of the test's channels, which are {names}")
        matches = [self._match(source, cycle, on_clash) for cycle in staged.cycles]
        self._add_channels(staged)
        unit_notes = {
            key: f"{self.channels[key].name} came in {channel.column.unit}, not "
            f"{self.channels[key].unit}, and is left out of this cycle's scores."
            for key, channel in staged.channels.items()
            if not same_unit(channel.column.unit, self.channels[key].unit)
        }
        counts: Counter[str] = Counter()
        for stored, cycle in zip(matches, staged.cycles, strict=True):
            self._place_file(cycle.file, is_known=bool(stored and stored.file == cycle.file))
            same = (cycle.file, cycle.started_at, list(unit_notes))
            if stored and (stored.file, stored.started_at, stored.other_units) == same:
                if stored.origin == source.origin:
                    stored.stamp = source.stamp
                counts["unchanged"] += 1
            else:
                counts["revised" if stored else "added"] += 1
                row = self._next_revision(stored) if stored else self._new_cycle(source, cycle)
                row.origin, row.stamp, row.imported_at = source.origin, source.stamp, self._arrived
                row.source = source.name if cycle.label else row.source
                row.file, row.samples = cycle.file, cycle.samples
                row.started_at, row.duration_s = cycle.started_at, cycle.duration_s
                row.other_units = list(unit_notes)
                row.notes = [*staged.notes, *cycle.notes, *unit_notes.values()]
                self._by_content[cycle.file, cycle.started_at] = row
                self._changed[row] = cycle
        return counts

    def finish(self) -> bool:
        """Whether anything needs analysing."""
        sync_folder(self._folder)
        if self._changed:
            self._dataset.closed_at = None
            self._renumber()
            revised = [row.id for row in self._changed if row.id is not None]
            self._session.flush()
            datasets.replace_summaries(self._session, revised, self._summaries())
            results.forget_measurements(self._session, revised)
        return bool(self._changed) or self._repaired

    def _match(self, source: Source, cycle: StagedCycle, on_clash: OnClash | None) -> Cycle | None:
        """The stored cycle that this one is, if any."""
        if cycle.label is not None:
            stored = next(iter(self._by_name[cycle.label]), None)
            if stored is None or stored.file == cycle.file or on_clash == OnClash.REVISE:
                return stored
            # The rest of a cycle that went on in another file must not replace its start.
            is_rest = stored.origin != source.origin and stored.started_at != cycle.started_at
            if _is_same_recording(stored, source, cycle) and not is_rest:
                return stored
            raise InputError(
                f"cycle {cycle.label} already came from {stored.origin or stored.source} with "
                "other values; number the cycles apart, or replace it with --on-clash revise"
            )
        same = self._by_content.get((cycle.file, cycle.started_at))
        same = same if same and same.file == cycle.file else None
        if on_clash == OnClash.ADD:
            again = (own for own in self._by_name[Path(source.name).name] if own.file == cycle.file)
            return next(again, None)
        if same:
            if Path(same.source).name != Path(source.name).name:
                cycle.notes.append(
                    f"The same readings as {same.source}; only --on-clash add would add it."
                )
            return same
        namesakes = [
            stored
            for stored in self._by_name[Path(source.name).name]
            # Loggers reuse names; a recording from another time is another cycle.
            if not _is_another_time(stored, cycle)
            # Files of one import that share a name are told apart by their folders.
            and (stored.origin == source.origin or stored.source == source.name or on_clash)
        ]
        for stored in namesakes:
            if on_clash or _is_same_recording(stored, source, cycle):
                return stored
        if namesakes:
            raise InputError(
                f"cycle {namesakes[0].number} came from another file of this name, "
                f"{namesakes[0].origin}; say which this is with --on-clash revise or --on-clash add"
            )
        return None

    def _add_channels(self, staged: StagedFile) -> None:
        for key, found in staged.channels.items():
            channel = self.channels.get(key)
            if channel is None:
                channel = self.channels[key] = Channel(
                    dataset_id=self._dataset.id,
                    key=key,
                    name=found.column.name,
                    unit=found.column.unit,
                    role=found.role,
                    is_text=found.is_text,
                )
                self._session.add(channel)
            channel.unit = channel.unit or found.column.unit
            if channel.is_text and not found.is_text and found.has_readings:
                channel.is_text = False
                channel.role = channel.role if channel.role_chosen else found.role

    def _place_file(self, name: str, is_known: bool) -> None:
        """Also for a known cycle, which mends a sample file that was lost or damaged."""
        self._repaired |= is_known and not (self._folder / name).exists()
        if (self._staging / name).exists():
            (self._staging / name).replace(self._folder / name)

    def _new_cycle(self, source: Source, cycle: StagedCycle) -> Cycle:
        row = Cycle(dataset_id=self._dataset.id, label=cycle.label, source=source.name, revision=1)
        self._session.add(row)
        self._cycles.append(row)
        self._by_name[cycle.label or Path(source.name).name].append(row)
        return row

    def _next_revision(self, row: Cycle) -> Cycle:
        if row.id is not None:
            self._session.add(
                Revision(
                    dataset_id=row.dataset_id,
                    cycle_id=row.id,
                    revision=row.revision,
                    source=row.source,
                    file=row.file,
                    imported_at=row.imported_at,
                )
            )
            row.revision += 1
        return row

    def _renumber(self) -> None:
        """By the cycle column, else by start time, else by natural order of the names."""
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})", row.label or "") for row in self._cycles):
            for row in self._cycles:
                row.number = int(row.label or "")
            return
        # Names in a cycle column say nothing of order; such cycles keep the order they came in.
        # Files of one name, as in day1/log.csv and day2/log.csv, are ordered by their folders.
        by_path = any(len(rows) > 1 for rows in self._by_name.values())
        ordered = sorted(
            self._cycles, key=lambda row: natural_order((by_path and row.origin) or row.source)
        )
        if all(row.started_at for row in ordered):
            ordered.sort(key=lambda row: row.started_at or now())
        for number, row in enumerate(ordered, start=1):
            row.number = number

    def _summaries(self) -> pa.Table:
        parts = []
        for row, cycle in self._changed.items():
            ids = np.array([self.channels[key].id for key in cycle.keys])
            kept = ~np.isnan(cycle.summaries[:, 0]) & ~np.isin(cycle.keys, row.other_units)
            parts.append(np.column_stack([np.full(len(ids), row.id), ids, cycle.summaries])[kept])
        names = ["cycle_id", "channel_id", "mean", "minimum", "maximum", "rising"]
        columns = np.concatenate(parts).T
        dataset_ids = np.full(columns.shape[1], self._dataset.id)
        return pa.table({"dataset_id": dataset_ids, **dict(zip(names, columns, strict=True))})


def _is_same_recording(stored: Cycle, source: Source, cycle: StagedCycle) -> bool:
    """By start times if there are any; else by path, or for an upload by name."""
    if stored.started_at and cycle.started_at:
        return not _is_another_time(stored, cycle)
    if stored.origin and source.origin:
        return stored.origin == source.origin
    return Path(stored.source).name == Path(source.name).name


def _is_another_time(stored: Cycle, cycle: StagedCycle) -> bool:
    if stored.started_at is None or cycle.started_at is None:
        return False
    shorter = timedelta(seconds=min(stored.duration_s or 0, cycle.duration_s or 0))
    return abs(stored.started_at - cycle.started_at) > shorter / 2
