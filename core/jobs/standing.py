"""What the logbook's entries amount to now."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rigwatch.core.words import Step, Verdict
from rigwatch.db.database import AnyRow


@dataclass
class Handling:
    """What people have made of one finding."""

    tag: Verdict | None = None
    owner: str | None = None
    seen: bool = False
    resolved: bool = False

    @property
    def holds_the_light(self) -> bool:
        return self.tag == Verdict.RELEVANT and not self.resolved


@dataclass
class Standing:
    handling: dict[int, Handling] = field(default_factory=dict)
    tags: list[AnyRow] = field(default_factory=list)
    """Those in force, oldest first."""
    repairs: list[AnyRow] = field(default_factory=list)

    def of(self, finding_id: int) -> Handling:
        return self.handling.get(finding_id, Handling())


def standing(entries: Iterable[AnyRow]) -> Standing:
    """A finding's latest tag replaces its earlier ones, except on another of its channels."""
    now, tags = Standing(), {}
    for entry in entries:
        if entry.withdrawn is not None:
            continue
        handling = (
            now.handling.setdefault(entry.finding_id, Handling())
            if entry.finding_id
            else Handling()
        )
        handling.seen |= entry.act != Step.COMMENT
        if entry.act in list(Verdict):
            handling.tag, handling.resolved = Verdict(entry.act), False
            subject = entry.finding_id or (entry.cycle_id, entry.channel_id)
            for key, earlier in list(tags.items()):
                same = entry.channel_id is None or earlier.channel_id in (None, entry.channel_id)
                # A defect tag given again after a repair starts a second spell, and ends none.
                if (
                    key[0] == subject
                    and same
                    and not entry.act == earlier.act == Verdict.DEFECT_SENSOR
                ):
                    del tags[key]
            tags[subject, entry.id] = entry
        elif entry.act == Step.ASSIGN:
            handling.owner = entry.comment or None
        elif entry.act == Step.RESOLVE:
            handling.resolved = True
        elif entry.act == Step.REPAIR:
            now.repairs.append(entry)
    now.tags = list(tags.values())
    return now


def defect_spells(now: Standing) -> list[tuple[int, int, int | None]]:
    """Each defect channel's id, its first bad cycle's id, and its last one's once repaired."""
    return [
        (
            channel_id,
            tag.span["first"],
            next(
                (
                    own.cycle_id
                    for own in now.repairs
                    if own.channel_id == channel_id and own.id > tag.id
                ),
                None,
            ),
        )
        for tag in now.tags
        if tag.act == Verdict.DEFECT_SENSOR and tag.span
        for channel_id in tag.span["channels"]
    ]
