"""The ranked list of a cycle's channels."""

from collections.abc import Callable

from rigwatch.core.actions.cycle import CycleReport
from rigwatch.core.words import Verdict
from rigwatch.ui.components import mount
from rigwatch.ui.tagging import VERDICT_WORDS


def ranking(
    report: CycleReport,
    chosen: list[int],
    on_choose: Callable[[int], None],
    on_tag: Callable[[int, int, Verdict], None],
) -> None:
    """`on_tag` gets the ids of the cycle that was on show and of the channel."""
    tags = {own.channel_id: VERDICT_WORDS[Verdict(own.act)] for own in report.tags}
    data = {
        "cycle": report.id,
        "chosen": chosen,
        "detectors": list(report.detectors.values()),
        "verdicts": VERDICT_WORDS,
        "rows": [
            [
                c.id,
                c.name,
                c.unit,
                c.severity,
                c.error,
                c.usual_error,
                c.cause,
                tags.get(c.id),
                c.scores,
            ]
            for c in report.channels
        ],
    }
    mount(
        "ranking",
        "ranking",
        data,
        choose=on_choose,
        tag=lambda event: on_tag(event["cycle"], event["channel"], Verdict(event["verdict"])),
    )
