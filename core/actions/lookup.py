"""Finding what an actor names. Every action reaches a dataset through here."""

import unicodedata

from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError, NotFoundError
from rigwatch.core.words import listed, sentence
from rigwatch.db import datasets
from rigwatch.db.database import Session
from rigwatch.db.tables import Channel, Cycle, Dataset, Finding

MAX_NAME_LENGTH = 100

Test = int | str
"""A test's permanent id, or its name."""


def visible_datasets(session: Session, actor: Actor) -> list[Dataset]:
    return datasets.all_datasets(session)


def named(session: Session, actor: Actor, name: str) -> Dataset | None:
    wanted = _tidy(name).casefold()
    return next((d for d in visible_datasets(session, actor) if d.name.casefold() == wanted), None)


def find_dataset(session: Session, actor: Actor, test: Test) -> Dataset:
    dataset = session.get(Dataset, test) if isinstance(test, int) else named(session, actor, test)
    if dataset is None:
        names = [dataset.name for dataset in visible_datasets(session, actor)]
        others = f"the tests here are {listed(names, 8)}" if names else "none has been imported yet"
        raise NotFoundError(f"There is no test {test!r}; {others}.")
    return dataset


def find_or_create_dataset(session: Session, actor: Actor, name: str) -> Dataset:
    name = _tidy(name)
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A test needs a name of 1 to {MAX_NAME_LENGTH} printable characters.")
    dataset = named(session, actor, name)
    if dataset is None:
        session.add(dataset := Dataset(name=name))
        session.flush()
    return dataset


def find_cycle(session: Session, dataset: Dataset, cycle_id: int) -> Cycle:
    cycle = session.get(Cycle, cycle_id)
    if cycle is None or cycle.dataset_id != dataset.id:
        raise NotFoundError(f"{dataset.name} has no such cycle.")
    return cycle


def find_cycle_numbered(session: Session, dataset: Dataset, number: int) -> Cycle:
    cycle = datasets.cycle_numbered(session, dataset.id, number) if abs(number) < 2**62 else None
    if cycle is None:
        raise no_such_cycle(
            dataset, number, datasets.timeline(session, dataset.id)["number"].to_pylist()
        )
    return cycle


def no_such_cycle(dataset: Dataset, number: int, numbers: list[int]) -> NotFoundError:
    extent = f"its cycles run from {numbers[0]} to {numbers[-1]}" if numbers else "it has none yet"
    return NotFoundError(f"{dataset.name} has no cycle {number}; {extent}.")


def find_channel(session: Session, dataset: Dataset, channel: int | str) -> Channel:
    """By id or by name."""
    if isinstance(channel, int):
        found = session.get(Channel, channel)
        if found is None or found.dataset_id != dataset.id:
            raise NotFoundError(f"{dataset.name} has no such channel.")
        return found
    from rigwatch.core.ingest.headers import find_name

    channels = datasets.channels(session, dataset.id)
    try:
        return channels[find_name(channel, [own.name for own in channels], "channel")]
    except InputError as error:
        raise NotFoundError(sentence(f"In {dataset.name} {error}")) from error


def find_finding(session: Session, dataset: Dataset, finding_id: int) -> Finding:
    finding = session.get(Finding, finding_id) if abs(finding_id) < 2**31 else None
    if finding is None or finding.dataset_id != dataset.id:
        raise NotFoundError(f"{dataset.name} has no finding {finding_id}.")
    return finding


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())
