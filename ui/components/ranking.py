"""The ranked list of a cycle's channels."""

from collections.abc import Callable

import numpy as np

from rigwatch.core.actions.cycle import CycleReport
from rigwatch.core.words import Verdict
from rigwatch.ui.components import mount, packed
from rigwatch.ui.tagging import VERDICT_WORDS


def ranking(
    report: CycleReport,
    chosen: list[int],
    on_choose: Callable[[int], None],
    on_tag: Callable[[int, int, Verdict], None],
) -> None:
    """`on_tag` gets the ids of the cycle that was on show and of the channel."""
    tags = {own.channel_id: VERDICT_WORDS[Verdict(own.act)] for own in report.tags}
    numbers = [(own.error, own.usual_error, own.severity, *own.scores) for own in report.channels]
    data = {
        "cycle": report.id,
        "chosen": chosen,
        "detectors": list(report.detectors.values()),
        "verdicts": VERDICT_WORDS,
        "rows": [
            [own.id, own.name, own.unit, own.cause, tags.get(own.id)] for own in report.channels
        ],
        "numbers": packed(np.array(numbers, dtype=float), "f4"),
    }
    mount(
        "ranking",
        "ranking",
        data,
        choose=on_choose,
        tag=lambda event: on_tag(event["cycle"], event["channel"], Verdict(event["verdict"])),
    )
