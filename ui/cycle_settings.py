"""The controls around the glyph grid: the view, the reference and the thresholds."""

import streamlit as st

from rigwatch.core.actions.grid import CycleScores, GridView
from rigwatch.core.actions.settings import analyse, set_thresholds
from rigwatch.core.words import spans
from rigwatch.ui import visit
from rigwatch.ui.text import explained, say


def view_controls(cycles: CycleScores) -> GridView:
    first, last = int(cycles.numbers[0]), int(cycles.numbers[-1])
    columns = st.columns([3, 5, 2, 2], gap="large", vertical_alignment="center")
    percent = columns[0].slider(
        "Threshold",
        min_value=50,
        max_value=200,
        value=100,
        step=5,
        format="%d%%",
        key="threshold",
        bind="query-params",
        help="Changes only how the glyphs are drawn, not the light or the stored scores.",
    )
    if first < last:
        first, last = columns[1].slider(
            "Cycles from, to", first, last, (first, last), key="range", bind="query-params"
        )
    every = columns[2].number_input(
        "Every n-th cycle", 1, 10_000, 1, key="every", bind="query-params"
    )
    merge = columns[3].toggle(
        "Merge similar",
        key="merge",
        bind="query-params",
        help="Neighbours that score alike become one glyph, which shows the worst of them.",
    )
    return GridView(first, last, every, merge, percent / 100)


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
