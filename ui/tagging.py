"""Giving, showing and withdrawing tags."""

import streamlit as st

from rigwatch.core.actions.logbook import MAX_COMMENT_LENGTH, Logged, undo
from rigwatch.core.actions.tags import tag
from rigwatch.core.words import Step, Verdict
from rigwatch.ui import visit
from rigwatch.ui.text import say

VERDICT_WORDS = {
    Verdict.RELEVANT: "Relevant",
    Verdict.IRRELEVANT: "Irrelevant",
    Verdict.DEFECT_SENSOR: "Defect sensor",
}
EFFECTS = {
    Verdict.RELEVANT: "The finding holds the light until resolved, and its like ranks higher.",
    Verdict.IRRELEVANT: "This pattern stops raising the light, unless it grows clearly or changes.",
    Verdict.DEFECT_SENSOR: "The channel leaves the scores and the light until marked repaired.",
}
_STEP_WORDS = {
    Step.ACKNOWLEDGE: "Acknowledged",
    Step.ASSIGN: "Owner",
    Step.COMMENT: "Comment",
    Step.RESOLVE: "Resolved",
}


def give_tag(
    test_id: int, verdict: Verdict, cycle_id: int | None, channel_id: int | None, comment: str = ""
) -> None:
    """Redraws the whole page, since tags show in several places."""
    tag(visit.actor(), test_id, verdict, channel=channel_id, comment=comment, cycle_id=cycle_id)
    st.rerun()


def verdict_buttons(suggested: Verdict | None = None) -> Verdict | None:
    """Inside a form. Returns the one that was clicked."""
    clicked = [
        verdict
        for verdict, word in VERDICT_WORDS.items()
        if st.form_submit_button(
            word, help=EFFECTS[verdict], type="primary" if verdict == suggested else "secondary"
        )
    ]
    return next(iter(clicked), None)


def tag_bar(
    key: str, test_id: int, cycle_id: int | None, channel_id: int | None, tags: list[Logged]
) -> None:
    """One click tags; a comment typed before it goes along. Below are the tags given so far."""
    subject = "channel" if channel_id else "cycle"
    with (
        st.form(key, clear_on_submit=True, enter_to_submit=False, border=False),
        st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"{key}_bar"),
    ):
        comment = st.text_input(
            f"Comment on this {subject}",
            placeholder=f"Tag this {subject} (comment…)",
            label_visibility="collapsed",
            max_chars=MAX_COMMENT_LENGTH,
        )
        verdict = verdict_buttons()
    if verdict:
        give_tag(test_id, verdict, cycle_id, channel_id, comment)
    for own in tags:
        if own.channel_id == channel_id:
            show_entry(key, test_id, own)


def show_entry(key: str, test_id: int, entry: Logged) -> None:
    if isinstance(entry.act, Verdict):
        where = f" in cycle {entry.cycle}" if entry.cycle is not None else ""
        words = f"⚑ {VERDICT_WORDS[entry.act]}{where}"
        if entry.act == Verdict.DEFECT_SENSOR and not entry.channel and not entry.finding:
            words += ", with no channel named"
    elif entry.act == Step.REPAIR:
        words = f"Repaired {entry.channel} after cycle {entry.cycle}"
    else:
        words = _STEP_WORDS[entry.act]
    comment = entry.comment or ("nobody" if entry.act == Step.ASSIGN else "")
    words += f"{f': {comment}' if comment else ''} ({entry.user}, {entry.time:%Y-%m-%d %H:%M} UTC)"
    with st.container(horizontal=True, vertical_alignment="center"):
        if entry.withdrawn:
            say(f"{words}, undone by {entry.withdrawn_by}", "quiet")
            return
        say(words)
        if st.button("Undo", key=f"{key}_undo_{entry.id}", type="tertiary", icon=":material/undo:"):
            undo(visit.actor(), test_id, [entry.id])
            st.rerun()
