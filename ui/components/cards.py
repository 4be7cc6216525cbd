"""A card for each test, with its light."""

from datetime import UTC, datetime
from urllib.parse import urlencode

from rigwatch.core.actions.status import Status
from rigwatch.core.words import ago, counted, listed, quantity
from rigwatch.ui import visit
from rigwatch.ui.components import mount
from rigwatch.ui.text import LIGHT_WORDS


def cards(tests: list[Status]) -> None:
    now = datetime.now(UTC)
    data = [
        {
            "name": test.name,
            "simulated": test.simulated,
            "light": test.light,
            "word": "Closed" if test.is_closed else LIGHT_WORDS[test.light],
            "reason": test.reason,
            "href": "cycles?"
            + urlencode(
                visit.link(test=test.id, cycle_id=test.cycle_id, channel_id=test.channel_id)
            ),
            "facts": {
                "Cycles": f"{test.cycles:,}",
                "Hours run": _hours(test),
                "Newest data": ago((now - test.newest_data).total_seconds())
                if test.newest_data
                else "–",
            },
            "done": test.hours / test.target_hours if test.hours and test.target_hours else None,
            "notes": _notes(test),
            "trend": test.trend,
        }
        for test in tests
    ]
    mount("cards", "cards", {"tests": data})


def _notes(test: Status) -> list[str]:
    notes = [
        (f"Owner: {test.owner}" if test.owner else "No owner yet") if test.finding_id else "",
        f"Defect, left out: {listed(list(test.left_out.values()))}" if test.left_out else "",
        f"{counted(test.unseen, 'past finding')} not yet seen" if test.unseen else "",
        test.activity,
    ]
    return list(filter(None, notes))


def _hours(test: Status) -> str:
    if test.hours is None:
        return "–"
    target = f" of {test.target_hours:,g}" if test.target_hours else ""
    return quantity(test.hours, digits=2) + target
