"""What the logbook's entries amount to now."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rigwatch.core.words import Light, Step, Verdict
from rigwatch.db.database import AnyRow
from rigwatch.db.tables import Finding


@dataclass
class Handling:
    """What people have made of one finding."""

    tag: Verdict | None = None
    owner: str | None = None
    seen: bool = False
    resolved: bool = False
    has_defect: bool = False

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

    def light_of(self, finding: Finding) -> Light | None:
        """None if the finding has no say in the light."""
        lit = finding.is_live or self.of(finding.id).holds_the_light
        return Light(finding.colour) if lit else None


def standing(entries: Iterable[AnyRow]) -> Standing:
    now = Standing()
    tags: dict[object, list[AnyRow]] = {}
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
            own = tags.setdefault(entry.finding_id or (entry.cycle_id, entry.channel_id), [])
            own[:] = [*(earlier for earlier in own if not _replaces(entry, earlier)), entry]
            relevant = any(tag.act == Verdict.RELEVANT for tag in own)
            handling.tag = Verdict.RELEVANT if relevant else Verdict(entry.act)
            handling.has_defect = any(tag.act == Verdict.DEFECT_SENSOR for tag in own)
            handling.resolved &= entry.act != Verdict.RELEVANT
        elif entry.act == Step.ASSIGN:
            handling.owner = entry.comment or None
        elif entry.act == Step.RESOLVE:
            handling.resolved = True
        elif entry.act == Step.REPAIR:
            now.repairs.append(entry)
    now.tags = sorted((tag for own in tags.values() for tag in own), key=lambda tag: tag.id)
    return now


def _replaces(later: AnyRow, earlier: AnyRow) -> bool:
    """A tag replaces one on the same subject, if it speaks of all that one's channels.

    Only a tag that names a defect sensor ends its spell; a second defect tag starts another.
    """
    if earlier.act == Verdict.DEFECT_SENSOR:
        return later.act != earlier.act and earlier.span.get("channels") == [later.channel_id]
    covered = set(earlier.span.get("channels", [])) <= set(later.span.get("channels", []))
    return covered or later.span.get("is_whole", False)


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


def still_defect(now: Standing) -> set[int]:
    """The ids of the channels that were tagged defect and await repair."""
    return {channel_id for channel_id, _, last in defect_spells(now) if last is None}
