"""The controls around the glyph grid: the view, the reference and the thresholds."""

import streamlit as st

from rigwatch.core.actions.grid import CycleScores, GridView
from rigwatch.core.actions.settings import analyse, set_thresholds
from rigwatch.core.words import counted, spans
from rigwatch.ui import visit
from rigwatch.ui.text import explained, say

VIEW_PARAMETERS = ("threshold", "first", "last", "every", "merge")


def view_controls(cycles: CycleScores) -> GridView:
    columns = st.columns([3, 5, 2, 2], gap="large", vertical_alignment="center")
    percent = columns[0].slider(
        "Threshold",
        50,
        200,
        step=5,
        format="%d%%",
        help="Changes only how the glyphs are drawn, not the light or the stored scores.",
        **visit.in_url("threshold", range(50, 201), 100),
    )
    with columns[1]:
        first, last = _range(int(cycles.numbers[0]), int(cycles.numbers[-1]))
    every = columns[2].number_input(
        "Every n-th cycle", 1, 10_000, **visit.in_url("every", range(1, 10_001), 1)
    )
    merge = columns[3].toggle(
        "Merge similar",
        help="Neighbours that score alike become one glyph, which shows the worst of them.",
        **visit.in_url("merge", [True], False),
    )
    return GridView(first, last, every, merge, percent / 100)


def _range(lowest: int, highest: int) -> tuple[int, int]:
    """An end that is left alone stays out of the URL, so that new cycles are never cut off."""
    ends = (visit.selected_one("first") or lowest, visit.selected_one("last") or highest)
    first, last = sorted(min(max(end, lowest), highest) for end in ends)

    def store() -> None:
        first, last = st.session_state.range
        visit.select(first=first if first > lowest else None, last=last if last < highest else None)

    if lowest < highest:
        st.session_state.range = first, last
        st.slider(
            "Cycles from, to", lowest, highest, (lowest, highest), key="range", on_change=store
        )
    return first, last


def view_notice(shown: int, total: int, view: GridView) -> None:
    """A filtered view must not pass for the whole."""
    if shown == total and view.threshold == 1:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        say(
            f"Showing {shown:,} of {counted(total, 'cycle')}, "
            f"at {view.threshold:.0%} of the threshold.",
            "problem",
        )
        st.button("Show all", on_click=lambda: visit.select(**dict.fromkeys(VIEW_PARAMETERS)))


@st.dialog("Set the reference")
def reference_dialog(test_id: int, proposed: str, current: list[int]) -> None:
    say(
        "The reference is what counts as healthy. Ten cycles or more show how much healthy cycles "
        "vary. With one, the next cycle is the baseline. Every cycle is then scored again."
    )
    say(f"The reference is now {spans(current) or 'not set'}.", "quiet")
    with st.form("reference", border=False):
        cycles = st.text_input("Reference cycles", proposed, placeholder="1-10")
        if st.form_submit_button("Set reference", type="primary"):
            with explained():
                analyse(visit.actor(), test_id, cycles)
                st.rerun()


def thresholds_form(test_id: int, cycles: CycleScores) -> None:
    say(
        "Scores run from 0 at the baseline to 1 at the threshold. Where the calibrated threshold "
        "is 1, a 2 makes that detector half as sensitive. An empty field means calibrated.",
        "quiet",
    )
    with st.form(f"thresholds_{test_id}", border=False):
        chosen = {}
        for own in cycles.detectors:
            if own.baseline is not None:
                chosen[own.key] = st.number_input(
                    f"{own.title} threshold (baseline {own.baseline:.3g}). {own.question}",
                    value=own.threshold if own.overridden else None,
                    format="%g",
                    step=own.baseline / 10 or 0.1,
                    placeholder=f"{own.calibrated:.3g}, calibrated",
                    width=640,
                )
        if st.form_submit_button("Save thresholds", disabled=not chosen):
            with explained():
                set_thresholds(visit.actor(), test_id, chosen)
                st.rerun()
