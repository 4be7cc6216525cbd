"""One finding: its evidence, what can be done about it, and what has been."""

import streamlit as st

from rigwatch.core.actions.findings import FindingInfo, finding_history
from rigwatch.core.actions.logbook import MAX_COMMENT_LENGTH
from rigwatch.core.actions.tags import MAX_OWNER_LENGTH, handle_findings
from rigwatch.core.actions.traces import compare
from rigwatch.core.actions.trends import trends
from rigwatch.core.words import Step, Verdict, listed, quantity
from rigwatch.ui import visit
from rigwatch.ui.comparison_figure import comparison_figure
from rigwatch.ui.components.chart import chart
from rigwatch.ui.tagging import VERDICT_WORDS, show_entry, verdict_buttons
from rigwatch.ui.text import explained, say
from rigwatch.ui.trend_figure import trend_figure

_STATES = {
    "open": "",
    "grown": "It was tagged irrelevant, but has grown or changed since.",
    "persists": "It is marked resolved, and lets go of the light once new cycles are normal.",
    "closed": "Its test is closed.",
    "held": "It has ended, and holds the light until it is resolved.",
    "muted": "It goes on, but does not raise the light unless it grows clearly or changes.",
    "left out": "Its channel was left out of the scores.",
    "ended": "It has ended.",
}


def finding_detail(finding: FindingInfo) -> None:
    lead, raised = finding.members[0], min(own.raised_cycle for own in finding.members)
    history = finding_history(visit.actor(), finding.test_id, finding.id)
    with st.container(gap="xsmall"):
        say(finding.words, "answer")
        repeats = listed([str(own) for own in finding.repeats], 8)
        facts = [
            f"{finding.test}, finding {finding.id}, raised in cycle {raised},",
            f"severity up to {quantity(finding.severity, digits=2)}.",
            _STATES[finding.state],
            f"Repeats kept quiet: from cycle {repeats}." if repeats else "",
            f"Channels: {listed([own.channel for own in finding.members], 30)}."
            if finding.members[4:]
            else "",
        ]
        say(" ".join(filter(None, facts)), "quiet")
        _steps(finding, len(history) + sum(bool(own.withdrawn) for own in history))
        _similar(finding)
        for entry in reversed(history):
            show_entry("history", finding.test_id, entry)

    link = visit.link(test=finding.test_id, cycle_id=finding.cycle_id, channel_id=lead.channel_id)
    st.page_link(
        "pages/cycles.py", label="Open in the cycle grid", icon=":material/apps:", query_params=link
    )
    with explained():
        found = trends(visit.actor(), finding.test_id, [lead.channel_id], with_severity=True)
        figure = trend_figure(
            found,
            by_hours=False,
            with_range=False,
            marked=(lead.first_cycle, lead.last_cycle),
            height_px=240,
        )
        chart("finding_trend", figure, f"Trend of {lead.channel}")
        comparison = compare(visit.actor(), finding.test_id, finding.cycle_id, [lead.channel_id])
        description = f"{lead.channel} in cycle {comparison.cycle.number} and in the reference"
        chart("finding_cycle", comparison_figure(comparison, None, is_brief=True), description)


def _steps(finding: FindingInfo, changes: int) -> None:
    def take(act: Verdict | Step, comment: str = "") -> None:
        with explained():
            handle_findings(visit.actor(), finding.test_id, [finding.id], act, comment)
            st.rerun()

    with (
        st.form(f"finding_{finding.id}", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="finding_bar"),
    ):
        comment = st.text_input(
            "Comment",
            placeholder="A comment, alone or with a tag",
            label_visibility="collapsed",
            max_chars=MAX_COMMENT_LENGTH,
        )
        # First, so that Enter comments and never tags.
        commented = st.form_submit_button("Comment")
        verdict = verdict_buttons(finding.suggested)
    if verdict or commented:
        take(verdict or Step.COMMENT, comment)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        owner = st.text_input(
            "Owner",
            finding.owner or "",
            MAX_OWNER_LENGTH,
            # A new key whenever the history changes, so that an old name is never sent again.
            key=f"owner_{finding.id}_{changes}",
            placeholder="Owner: who has it?",
            label_visibility="collapsed",
            icon=":material/person:",
            width=240,
        ).strip()
        acknowledged = not finding.seen and st.button(
            "Acknowledge", help="It is no longer new. The light stays."
        )
        resolved = finding.can_resolve and st.button(
            "Resolve", help="The light follows the data again."
        )
    if owner != (finding.owner or ""):
        take(Step.ASSIGN, owner)
    if acknowledged or resolved:
        take(Step.ACKNOWLEDGE if acknowledged else Step.RESOLVE)


def _similar(finding: FindingInfo) -> None:
    if finding.suggested:
        say(
            f"Suggested tag: {VERDICT_WORDS[finding.suggested].lower()}, going by these.", "heading"
        )
    for other in finding.similar if finding.suggested else []:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"⚑ {VERDICT_WORDS[other.tag]} in {other.test}: {other.words}", "quiet")
            st.page_link(
                "pages/findings.py",
                label="Open",
                query_params=visit.link(finding=other.id) | {"show": "All"},
            )
