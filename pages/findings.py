"""Findings: what needs an engineer, worst first?"""

from collections import defaultdict

import streamlit as st

from rigwatch.core.actions.findings import list_findings
from rigwatch.core.actions.logbook import undo
from rigwatch.core.actions.status import status
from rigwatch.core.actions.tags import handle_findings
from rigwatch.core.words import Step, Verdict, counted
from rigwatch.ui import visit
from rigwatch.ui.components.inbox import inbox
from rigwatch.ui.finding_detail import finding_detail
from rigwatch.ui.header import keep_fresh, no_tests
from rigwatch.ui.left_out import left_out
from rigwatch.ui.text import say

MOST_LISTED = 300

tests = {own.id: own for own in status(visit.actor())}
if not tests:
    no_tests()
    st.stop()
only = visit.selected_one("test")
st.session_state.only = only = only if only in tests else None
everything = list_findings(visit.actor(), only)
lit = sum(own.light is not None for own in everything)
new = sum(own.light is None and not own.seen for own in everything)

with st.container(horizontal=True, vertical_alignment="center"):
    if lit or new:
        parts = [
            f"{counted(lit, 'finding')} at red or amber" if lit else "",
            f"{new:,} past and not yet seen" if new else "",
        ]
        say(", ".join(filter(None, parts)) + ".", "answer")
    else:
        say("No finding needs attention.", "answer")
    st.selectbox(
        "Test",
        tests,
        index=None,
        format_func=lambda own: tests[own].name,
        key="only",
        on_change=lambda: visit.select(test=st.session_state.only, finding=None),
        placeholder="All tests",
        label_visibility="collapsed",
        width=240,
    )
    show = st.segmented_control(
        "Show",
        ["To do", "All"],
        required=True,
        **visit.in_url("show", ["All"], "To do"),
        label_visibility="collapsed",
    )
    with st.container(width="content"):
        keep_fresh([tests[only]] if only else list(tests.values()))


def in_bulk(ids: list[int], act: Verdict | Step) -> None:
    by_test = defaultdict(list)
    for own in everything:
        if own.id in ids:
            by_test[own.test_id].append(own.id)
    st.session_state.bulk = {
        test_id: [entry.id for entry in handle_findings(visit.actor(), test_id, own, act)]
        for test_id, own in by_test.items()
    }


def undo_bulk(entries: dict[int, list[int]]) -> None:
    for test_id, ids in entries.items():
        undo(visit.actor(), test_id, ids)
    del st.session_state.bulk


with st.container(gap="xsmall"):
    if bulk := st.session_state.get("bulk"):
        count = counted(sum(map(len, bulk.values())), "finding")
        st.button(f"Undo for {count}", icon=":material/undo:", on_click=undo_bulk, args=[bulk])
    for test in tests.values():
        if only in (None, test.id):
            left_out(test)

# The chosen one stays in view once it is dealt with, so that the effect and its undo show.
wanted = visit.selected_one("finding")
shown = [
    own for own in everything if show == "All" or own.light or not own.seen or own.id == wanted
]
if not shown:
    say(
        "Choose All for those that were dealt with."
        if everything
        else "None has been raised so far.",
        "quiet",
    )
    st.stop()
chosen = next((own for own in shown if own.id == wanted), shown[0])
visit.select(finding=chosen.id)
left, right = st.columns([5, 7], gap="large")
with left:
    inbox(
        shown[:MOST_LISTED],
        chosen.id,
        on_choose=lambda own: visit.select(finding=own),
        on_bulk=in_bulk,
    )
    if shown[MOST_LISTED:]:
        say(f"These are the first {MOST_LISTED} of {len(shown):,}.", "quiet")
with right:
    finding_detail(chosen)
