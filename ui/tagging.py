"""Giving, showing and withdrawing tags."""

import streamlit as st

from rigwatch.core.actions.tags import MAX_COMMENT_LENGTH, GivenTag, tag, withdraw_tag
from rigwatch.core.words import Verdict
from rigwatch.ui import visit
from rigwatch.ui.text import say

VERDICT_WORDS = {
    Verdict.RELEVANT: "Relevant",
    Verdict.IRRELEVANT: "Irrelevant",
    Verdict.DEFECT_SENSOR: "Defect sensor",
}


def give_tag(
    test_id: int, verdict: Verdict, cycle_id: int | None, channel_id: int | None, comment: str = ""
) -> None:
    """Redraws the whole page, since tags show in several places."""
    tag(visit.actor(), test_id, verdict, channel=channel_id, comment=comment, cycle_id=cycle_id)
    st.rerun()


def tag_bar(
    key: str, test_id: int, cycle_id: int | None, channel_id: int | None, tags: list[GivenTag]
) -> None:
    """One click tags; a comment typed before it goes along. Below are the tags given so far."""
    subject = "channel" if channel_id else "cycle"
    with (
        st.form(key, clear_on_submit=True, enter_to_submit=False, border=False),
        st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"{key}_bar"),
    ):
        comment = st.text_input(
            f"Comment on this {subject}",
            placeholder=f"Tag this {subject}; a comment is optional",
            label_visibility="collapsed",
            max_chars=MAX_COMMENT_LENGTH,
        )
        clicked = [
            verdict for verdict, word in VERDICT_WORDS.items() if st.form_submit_button(word)
        ]
    if clicked:
        give_tag(test_id, clicked[0], cycle_id, channel_id, comment)
    for own in tags:
        if own.withdrawn is None and own.channel_id == channel_id:
            _show(key, test_id, own)


def _show(key: str, test_id: int, given: GivenTag) -> None:
    where = f" in cycle {given.cycle}" if given.channel and given.cycle is not None else ""
    comment = f": {given.comment}" if given.comment else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        say(
            f"⚑ {VERDICT_WORDS[given.verdict]}{where}{comment} "
            f"({given.user}, {given.time:%Y-%m-%d %H:%M} UTC)"
        )
        if st.button("Withdraw", key=f"{key}_withdraw_{given.id}", type="tertiary"):
            withdraw_tag(visit.actor(), test_id, given.id)
            st.rerun()
