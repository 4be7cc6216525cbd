"""Cycles: since when, and which channel?"""

import streamlit as st

from rigwatch.core.actions.grid import cycle_scores, glyphs
from rigwatch.core.words import spans
from rigwatch.ui import visit
from rigwatch.ui.components.grid import glyph_grid
from rigwatch.ui.cycle_detail import DETAIL, chosen_cycle, cycle_detail
from rigwatch.ui.cycle_settings import reference_dialog, thresholds_form, view_controls, view_notice
from rigwatch.ui.header import test_header
from rigwatch.ui.text import say


def choose(cycle_id: int) -> None:
    visit.select(cycle_id=cycle_id, channel_id=None)
    st.rerun(DETAIL)


test = test_header()
cycles = cycle_scores(visit.actor(), test.id)
proposed = st.session_state.pop("proposed_reference", None)

picture = st.container(gap="xsmall")
with st.expander("View: threshold, range and merging"):
    view = view_controls(cycles)
drawn = glyphs(cycles, view)
with picture:
    glyph_grid(
        cycles,
        drawn,
        int(cycles.numbers[cycles.ids == chosen_cycle(cycles, test.cycle_id)][0]),
        on_choose=choose,
        on_reference=lambda span: st.session_state.update(proposed_reference=span),
    )
    view_notice(int(drawn.counts.sum()), len(cycles.ids), view)
    if cycles.outdated:
        say(
            "These scores are against the previous reference, until the new ones are whole.",
            "problem",
        )

cycle_detail(test.id, cycles, test.cycle_id)

with st.expander("Reference and thresholds"):
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Change reference…"):
            proposed = spans(cycles.chosen_reference)
        say(f"The reference is {spans(cycles.chosen_reference) or 'not set yet'}.")
    thresholds_form(test.id, cycles)

if proposed is not None:
    reference_dialog(test.id, proposed, cycles.chosen_reference)
