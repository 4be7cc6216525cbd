"""The list of findings, with a choice of several for one action."""

from collections.abc import Callable

from rigwatch.core.actions.findings import FindingInfo
from rigwatch.core.words import Step, Verdict, counted
from rigwatch.ui.components import mount
from rigwatch.ui.tagging import VERDICT_WORDS
from rigwatch.ui.text import LIGHT_WORDS

STATE_WORDS = {
    "open": "Open",
    "grown": "Outgrew its tag",
    "persists": "Resolved, but still abnormal",
    "closed": "Test closed",
    "held": "Held until resolved",
    "muted": "Muted",
    "left out": "Left out",
    "ended": "Ended",
}


def inbox(
    findings: list[FindingInfo],
    chosen: int,
    on_choose: Callable[[int], None],
    on_bulk: Callable[[list[int], Verdict | Step], None],
) -> None:
    acts: dict[str, Verdict | Step] = {word: verdict for verdict, word in VERDICT_WORDS.items()}
    acts["Acknowledge"] = Step.ACKNOWLEDGE
    rows = [
        {
            "id": own.id,
            "light": own.light or "grey",
            "badge": LIGHT_WORDS[own.light] if own.light else STATE_WORDS[own.state],
            "title": f"{own.test} · {own.kind}",
            "words": own.words,
            "chips": chips(own),
        }
        for own in findings
    ]
    data = {"rows": rows, "chosen": chosen, "acts": list(acts)}
    mount(
        "inbox",
        "inbox",
        data,
        choose=on_choose,
        bulk=lambda event: on_bulk(event["ids"], acts[event["act"]]),
    )


def chips(finding: FindingInfo) -> list[str]:
    words = [
        "" if finding.seen else "New",
        STATE_WORDS[finding.state] if finding.state in ("grown", "held", "persists") else "",
        f"⚑ {VERDICT_WORDS[finding.tag]}" if finding.tag else "",
        f"Like one tagged {VERDICT_WORDS[finding.suggested].lower()}" if finding.suggested else "",
        f"{counted(len(finding.repeats), 'repeat')} muted" if finding.repeats else "",
        f"Owner: {finding.owner}" if finding.owner else "",
    ]
    return list(filter(None, words))
