"""The patterns that were tagged irrelevant, and whether an episode is one of them again."""

from collections import defaultdict
from typing import Any, NamedTuple

from rigwatch.core.findings.episodes import Episode
from rigwatch.core.findings.patterns import Sign, is_covered, outlasts
from rigwatch.core.jobs.evidence import Evidence
from rigwatch.core.words import Kind, Verdict
from rigwatch.db.database import AnyRow, Session
from rigwatch.db.tables import Entry


class _Pattern(NamedTuple):
    tag_id: int
    signs: dict[str, dict[str, Any]]
    """By kind and detector."""
    cycles: int


class Nuisances:
    def __init__(
        self, session: Session, evidence: Evidence, tags: list[AnyRow], episodes: list[Episode]
    ) -> None:
        self._evidence = evidence
        self._by_channel: defaultdict[int, list[_Pattern]] = defaultdict(list)
        row_of = {cycle_id: row for row, cycle_id in enumerate(evidence.cycle_ids)}
        column_of = {channel.id: at for at, channel in enumerate(evidence.channels)}
        for tag in tags:
            if tag.act != Verdict.IRRELEVANT or not tag.span:
                continue
            first, last = sorted(row_of[tag.span[end]] for end in ("first", "last"))
            columns = {str(own): column_of[own] for own in tag.span["channels"] if own in column_of}
            seen = tag.span.get("signs")
            if seen is None:
                # Kept as it was when tagged: no later limit or revision may widen what it mutes.
                seen = {own: self._seen(slice(first, last + 1), at) for own, at in columns.items()}
                session.get_one(Entry, tag.id).span = tag.span | {"signs": seen}
            for channel, column in columns.items():
                # The tagged episode may have gone on after it was tagged.
                lengths = [
                    e.last - e.first + 1
                    for e in episodes
                    if e.channel == column and e.overlaps(first, last)
                ]
                self._by_channel[column].append(
                    _Pattern(tag.id, seen.get(channel, {}), max(lengths, default=1))
                )

    def _seen(self, rows: slice, column: int) -> dict[str, dict[str, Sign]]:
        return {kind: self._evidence.signs(kind, rows, column) for kind in Kind}

    def tag_covering(self, episode: Episode) -> int | None:
        for pattern in self._by_channel[episode.channel]:
            tagged = {key: Sign(*own) for key, own in pattern.signs.get(episode.kind, {}).items()}
            signs = self._evidence.signs(episode.kind, episode.rows, episode.channel)
            if is_covered(signs, tagged) and not outlasts(
                episode.last - episode.first + 1, pattern.cycles
            ):
                return pattern.tag_id
        return None
