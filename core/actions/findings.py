"""The engineer's inbox."""

from collections import defaultdict
from dataclasses import dataclass

from rigwatch.core.actions.logbook import Logged, logged
from rigwatch.core.actions.lookup import Test, find_dataset, find_finding, visible_datasets
from rigwatch.core.actions.site import Actor
from rigwatch.core.findings.patterns import SIMILAR, Signature, similarity
from rigwatch.core.jobs.standing import Handling, standing
from rigwatch.core.words import Kind, Light, Step, Verdict
from rigwatch.db import datasets, findings, logbook
from rigwatch.db.tables import Finding

MOST_SIMILAR = 3


@dataclass(frozen=True)
class Member:
    channel_id: int
    channel: str
    first_cycle: int
    raised_cycle: int
    last_cycle: int


@dataclass(frozen=True)
class Similar:
    id: int
    test_id: int
    test: str
    words: str
    tag: Verdict
    similarity: float


@dataclass(frozen=True)
class FindingInfo:
    """`light` is None unless the finding counts for the light now.

    `repeats` are the first cycles of later episodes that its irrelevant tag has kept quiet.
    """

    id: int
    test_id: int
    test: str
    kind: Kind
    words: str
    light: Light | None
    state: str
    severity: float
    members: list[Member]
    cycle_id: int
    tag: Verdict | None
    owner: str | None
    seen: bool
    can_resolve: bool
    repeats: list[int]
    similar: list[Similar]

    @property
    def suggested(self) -> Verdict | None:
        """Only ever a suggestion: nothing is tagged without a person."""
        return self.similar[0].tag if self.similar and self.tag is None else None


def list_findings(actor: Actor, test: Test | None = None) -> list[FindingInfo]:
    """Worst first: by light, then those like one tagged relevant, then by severity."""
    with actor.site.database.read() as session:
        visible = visible_datasets(session, actor)
        names, closed = (
            {own.id: own.name for own in visible},
            {own.id for own in visible if own.closed_at},
        )
        wanted = list(names) if test is None else [find_dataset(session, actor, test).id]
        everything = findings.of_datasets(session, names)
        entries = logbook.entries(session, names)
        numbers = datasets.numbers(session, wanted)
        channels = datasets.channel_names(session, wanted)
    now = standing(entries)
    finding_of_tag = {entry.id: entry.finding_id for entry in entries}
    tagged = [
        (own, Signature(**own.signature), tag) for own in everything if (tag := now.of(own.id).tag)
    ]

    shown, repeats = [], defaultdict(list)
    for own in everything:
        if own.dataset_id in wanted and not own.withdrawn:
            first_seen_in = finding_of_tag.get(own.muted_by)
            if first_seen_in in (None, own.id) or now.of(own.id).tag:
                shown.append(own)
            else:
                repeats[first_seen_in].append(numbers[own.members[0]["first"]])

    def info(own: Finding) -> FindingInfo:
        handling, signature = now.of(own.id), Signature(**own.signature)
        similar = [
            Similar(other.id, other.dataset_id, names[other.dataset_id], other.words, tag, alike)
            for other, theirs, tag in tagged
            if other is not own and (alike := similarity(signature, theirs)) >= SIMILAR
        ]
        return FindingInfo(
            id=own.id,
            test_id=own.dataset_id,
            test=names[own.dataset_id],
            kind=Kind(own.kind),
            words=own.words,
            light=None if own.dataset_id in closed else now.light_of(own),
            state="closed" if own.dataset_id in closed else _state(own, handling),
            severity=own.severity,
            members=[
                Member(
                    m["channel"],
                    channels[m["channel"]],
                    numbers[m["first"]],
                    numbers[m["raised"]],
                    numbers[m["last"]],
                )
                for m in own.members
            ],
            cycle_id=own.cycle_id,
            tag=handling.tag,
            owner=handling.owner,
            seen=handling.seen or own.dataset_id in closed,
            can_resolve=handling.holds_the_light,
            repeats=sorted(repeats[own.id]),
            similar=sorted(similar, key=lambda other: (-other.similarity, -other.id))[
                :MOST_SIMILAR
            ],
        )

    def urgency(own: FindingInfo) -> tuple[int, bool, bool, float]:
        learned = Verdict.RELEVANT in (own.tag, own.suggested)
        return (
            list(Light).index(own.light or Light.GREEN),
            own.seen and not own.light,
            not learned,
            -own.severity,
        )

    return sorted(map(info, shown), key=urgency)


def finding_history(actor: Actor, test: Test, finding_id: int) -> list[Logged]:
    """Its tags and steps, and the repairs of its channels, oldest first."""
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        channels = [own["channel"] for own in find_finding(session, dataset, finding_id).members]
        return logged(
            own
            for own in logbook.entries(session, [dataset.id])
            if own.finding_id == finding_id
            or (own.act == Step.REPAIR and own.channel_id in channels)
        )


def _state(finding: Finding, handling: Handling) -> str:
    if finding.is_live:
        return (
            "grown"
            if handling.tag == Verdict.IRRELEVANT
            else "persists"
            if handling.resolved
            else "open"
        )
    if handling.holds_the_light:
        return "held"
    return "muted" if finding.is_open else "left out" if handling.has_defect else "ended"
