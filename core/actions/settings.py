"""A test's settings: its reference, thresholds, channel roles, limits and target."""

import math
import re
import shutil
from dataclasses import dataclass

from rigwatch.core.actions.jobs import cancel_job
from rigwatch.core.actions.lookup import Test, find_channel, find_dataset, no_such_cycle
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError
from rigwatch.core.jobs.kinds import mark_changed
from rigwatch.core.words import Role
from rigwatch.db import datasets, jobs
from rigwatch.db.database import Session
from rigwatch.db.tables import Dataset, Judgement, now

# A fit holds a digest of every reference cycle in memory.
MAX_REFERENCE_CYCLES = 500


@dataclass(frozen=True)
class ChannelInfo:
    id: int
    name: str
    unit: str
    role: Role
    is_text: bool
    low_limit: float | None
    high_limit: float | None


def list_channels(actor: Actor, test: Test) -> list[ChannelInfo]:
    with actor.site.database.read() as session:
        channels = datasets.channels(session, find_dataset(session, actor, test).id)
    return [
        ChannelInfo(c.id, c.name, c.unit, Role(c.role), c.is_text, c.low_limit, c.high_limit)
        for c in channels
    ]


def analyse(actor: Actor, test: Test, reference: str | None = None) -> int:
    """Queue whatever brings the results up to date, and return the job's id.

    `reference` names the cycles to take as healthy from now on, such as "1-10" or "3, 5-8".
    """
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        if reference is not None:
            dataset.reference = _cycle_ids(session, dataset, reference)
        job = mark_changed(session, dataset, actor.name)
    actor.site.scheduler.wake()
    return job.id


def _cycle_ids(session: Session, dataset: Dataset, text: str) -> list[int]:
    timeline = datasets.timeline(session, dataset.id)
    ids = dict(zip(timeline["number"].to_pylist(), timeline["id"].to_pylist(), strict=True))
    chosen: set[int] = set()
    for part in re.split(r"[,;]", text.strip(" ,;")):
        span = re.fullmatch(r"\s*(\d{1,15})\s*(?:(?:[-–]|to)\s*(\d{1,15})\s*)?", part)
        if span is None or int(span[1]) > int(span[2] or span[1]):
            raise InputError(f"{text!r} is not a set of cycles; write it like 1-10 or 3, 5-8.")
        first, last = int(span[1]), int(span[2] or span[1])
        for end in (first, last):
            if end not in ids:
                raise no_such_cycle(dataset, end, list(ids))
        chosen |= {number for number in ids if first <= number <= last}
    if len(chosen) > MAX_REFERENCE_CYCLES:
        raise InputError(f"A reference can have up to {MAX_REFERENCE_CYCLES} cycles.")
    return [ids[number] for number in sorted(chosen)]


def set_thresholds(actor: Actor, test: Test, thresholds: dict[str, float | None]) -> None:
    """Override detectors' thresholds, or with None go back to the calibrated one."""
    from rigwatch.core.jobs.judging import judge_again  # loads the detectors

    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        judgement = session.get(Judgement, dataset.id)
        if judgement is None or not judgement.scales:
            raise InputError(f"{dataset.name} has no scores yet, so it has no thresholds.")
        for detector, threshold in thresholds.items():
            if detector not in judgement.scales:
                raise InputError(f"{detector!r} is not one of {', '.join(judgement.scales)}.")
            baseline = judgement.scales[detector]["baseline"]
            if threshold is not None and not baseline < threshold < math.inf:
                raise InputError(
                    f"The {detector} threshold must lie above its baseline of {baseline:.3g}."
                )
        merged = dataset.thresholds | thresholds
        dataset.thresholds = {key: value for key, value in merged.items() if value is not None}
        judge_again(session, dataset)


def set_roles(actor: Actor, test: Test, roles: dict[str, Role]) -> None:
    """By channel name."""
    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        for name, role in roles.items():
            channel = find_channel(session, dataset, name)
            if channel.is_text and role != Role.IGNORED:
                raise InputError(f"{channel.name} holds text, so it can only be ignored.")
            channel.role, channel.role_chosen = Role(role), True
        mark_changed(session, dataset, actor.name)
    actor.site.scheduler.wake()


def set_limits(
    actor: Actor, test: Test, limits: dict[str, tuple[float | None, float | None]]
) -> None:
    """A low and a high hard limit by channel name; None is no limit. They act at once."""
    from rigwatch.core.jobs.judging import judge_again  # loads the detectors

    with actor.site.database.write() as session:
        dataset = find_dataset(session, actor, test)
        for name, (low, high) in limits.items():
            channel = find_channel(session, dataset, name)
            given = [own for own in (low, high) if own is not None]
            if given and channel.is_text:
                raise InputError(f"{channel.name} holds text, so it can have no limits.")
            if not all(map(math.isfinite, given)) or given != sorted(given):
                raise InputError(
                    f"The limits of {channel.name} must be numbers, the low one below the high one."
                )
            channel.low_limit, channel.high_limit = low, high
        judge_again(session, dataset)


def close_test(actor: Actor, test: Test, closed: bool = True) -> None:
    """A closed test is grey and is not waited for. New data opens it again."""
    with actor.site.database.write() as session:
        find_dataset(session, actor, test).closed_at = now() if closed else None


def set_target_hours(actor: Actor, test: Test, hours: float | None) -> None:
    if hours is not None and not 0 < hours < math.inf:
        raise InputError("The target must be more than zero hours.")
    with actor.site.database.write() as session:
        find_dataset(session, actor, test).target_hours = hours


def delete_test(actor: Actor, test: Test) -> None:
    """Remove a test with its samples, results and tags. Its source files are not touched."""
    with actor.site.database.write() as session:
        dataset_id = find_dataset(session, actor, test).id
        active = [job for job in jobs.unfinished(session) if job.dataset_id == dataset_id]
        for job in active:
            jobs.finish(job, jobs.State.CANCELLED)
        datasets.remove(session, dataset_id)
    for job in active:
        cancel_job(actor, job.id)
    for folder in (actor.site.home.samples(dataset_id), actor.site.home.arrays(dataset_id)):
        shutil.rmtree(folder, ignore_errors=True)
