"""Keeping the findings' rows in step with a replay, so that each keeps its id."""

from dataclasses import asdict

from rigwatch.core.findings.patterns import Signature
from rigwatch.core.jobs.evidence import Evidence
from rigwatch.core.jobs.standing import Standing
from rigwatch.core.jobs.telling import Told
from rigwatch.db import findings
from rigwatch.db.database import Session
from rigwatch.db.tables import Finding


def record_findings(
    session: Session, dataset_id: int, evidence: Evidence, raised: list[Told], now: Standing
) -> list[Finding]:
    """A finding takes the id of the one that it overlaps in kind, channel and span.

    One that no longer holds is withdrawn, unless a tag keeps it on show.
    """
    stored = findings.of_datasets(session, [dataset_id])
    row_of = {cycle_id: row for row, cycle_id in enumerate(evidence.cycle_ids)}
    spans: dict[tuple[str, int], list[tuple[int, int, Finding]]] = {}
    for finding in stored:
        for member in finding.members:
            span = row_of[member["first"]], row_of[member["last"]], finding
            spans.setdefault((finding.kind, member["channel"]), []).append(span)

    taken: dict[Finding, Told] = {}
    # A pattern that has outgrown its tag keeps the id before any part that is still muted.
    for own in sorted(raised, key=lambda own: own.muted_by is not None):
        overlapping = [
            finding
            for episode in own.episodes
            for first, last, finding in spans.get(
                (episode.kind, evidence.channels[episode.channel].id), []
            )
            if episode.overlaps(first, last)
            and finding not in taken
            and not _is_opposite(finding, own)
        ]
        # Where findings have merged, the one that people have worked on lives on.
        overlapping.sort(
            key=lambda finding: (finding.id not in now.handling, finding.withdrawn, finding.id)
        )
        taken[overlapping[0] if overlapping else Finding(dataset_id=dataset_id)] = own
    for finding, own in taken.items():
        _fill(finding, own, evidence)
        session.add(finding)
    for finding in stored:
        if finding not in taken:
            handling = now.of(finding.id)
            finding.is_open, finding.muted_by = False, None
            finding.withdrawn = not handling.has_defect and not handling.holds_the_light
    session.flush()
    return [finding for finding in dict.fromkeys([*stored, *taken]) if not finding.withdrawn]


def _is_opposite(finding: Finding, told: Told) -> bool:
    """Against a reference taken from a fault, the healthy cycles depart the other way."""
    before, now = Signature(**finding.signature), told.signature
    comparable = (before.detector, before.name) == (now.detector, now.name) == ("level", now.name)
    turned = comparable and before.variant == -now.variant
    return turned and not (finding.is_open and told.episodes[0].is_open)


def _fill(finding: Finding, raised: Told, evidence: Evidence) -> None:
    ids, episodes = evidence.cycle_ids, raised.episodes
    finding.kind = episodes[0].kind
    finding.members = [
        {
            "channel": evidence.channels[own.channel].id,
            "first": ids[own.first],
            "raised": ids[own.raised],
            "last": ids[own.last],
        }
        for own in episodes
    ]
    finding.cycle_id = ids[raised.shown]
    finding.severity = max(own.peak for own in episodes)
    finding.is_open, finding.colour = episodes[0].is_open, raised.colour
    finding.words, finding.signature = raised.words, asdict(raised.signature)
    finding.muted_by, finding.withdrawn = raised.muted_by, False
