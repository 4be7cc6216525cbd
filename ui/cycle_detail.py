"""Everything about the chosen cycle: its ranked channels, their plots, and the matrix."""

import streamlit as st

from rigwatch.core.actions.cycle import CycleReport, cycle_report
from rigwatch.core.actions.grid import CycleScores
from rigwatch.core.actions.matrix import correlation_matrix
from rigwatch.core.actions.traces import compare
from rigwatch.core.words import quantity
from rigwatch.ui import visit
from rigwatch.ui.comparison_figure import comparison_figure, time_unit
from rigwatch.ui.components.chart import chart
from rigwatch.ui.components.matrix import difference_matrix
from rigwatch.ui.components.ranking import ranking
from rigwatch.ui.tagging import give_tag, tag_bar
from rigwatch.ui.text import explained, say

DETAIL = "detail"
WORST_CHANNELS = 24


def chosen_cycle(cycles: CycleScores, default: int | None) -> int:
    """The id in the URL, else the one that the light speaks of, else the latest."""
    wanted = (visit.selected_one("cycle_id"), default, int(cycles.ids[-1]))
    return next(own for own in wanted if own is not None and own in cycles.ids)


@st.fragment(key=DETAIL)
def cycle_detail(test_id: int, cycles: CycleScores, default: int | None) -> None:
    """A fragment, so that a click on a glyph redraws only this."""
    with explained():
        report = cycle_report(
            visit.actor(), test_id, chosen_cycle(cycles, default), visit.selected("channel_id")[:2]
        )
        names = {channel.id: channel.name for channel in report.channels}
        chosen = [own for own in visit.selected("channel_id") if own in names][:2] or list(names)[
            :1
        ]
        left, right = st.columns([5, 7], gap="large")
        with left:
            _summary(test_id, report)
            ranking(
                report,
                chosen,
                on_choose=lambda channel_id: visit.select(channel_id=channel_id),
                on_tag=lambda cycle_id, own, verdict: give_tag(test_id, verdict, cycle_id, own),
            )
            _matrix(test_id, report, names, chosen)
        with right, explained():
            if chosen:
                _plots(test_id, report, cycles, chosen, " and ".join(names[own] for own in chosen))


def _summary(test_id: int, report: CycleReport) -> None:
    # One container, so that notes coming and going do not move what follows.
    with st.container(gap="xsmall"):
        say(report.headline, "answer")
        facts = [
            "" if report.severity is None else f"Severity {quantity(report.severity, digits=2)}",
            f"started {report.started_at:%Y-%m-%d %H:%M}" if report.started_at else "",
            f"from {report.source}",
        ]
        say(" ".join([", ".join(filter(None, facts)) + ".", *report.notes]), "quiet")
        tag_bar("cycle_tag", test_id, report.id, None, report.tags)


def _matrix(test_id: int, report: CycleReport, names: dict[int, str], chosen: list[int]) -> None:
    everything = "all_pairs" in st.query_params
    most = len(names) if everything else WORST_CHANNELS
    matrix = correlation_matrix(visit.actor(), test_id, report.id, most)
    if matrix is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        say("Which pairs no longer move together", "heading")
        if matrix.total > WORST_CHANNELS:
            st.toggle(
                f"All {matrix.total:,} channels",
                **visit.in_url("all_pairs", [True], False),
                help="A line points to one channel; a block, to a group. Click a cell to plot it.",
            )
    difference_matrix(matrix, names, chosen, on_choose=lambda ids: visit.select(channel_id=ids))


def _plots(
    test_id: int, report: CycleReport, cycles: CycleScores, chosen: list[int], title: str
) -> None:
    other_id = visit.selected_one("other_id")
    numbers = dict(zip(cycles.ids.tolist(), cycles.numbers.tolist(), strict=True))
    other_id = other_id if other_id in numbers else None
    window_s = _window()
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(title, "answer")
            st.page_link(
                "pages/trends.py",
                label="Trend",
                icon=":material/show_chart:",
                query_params=visit.link(test=test_id, channel_id=chosen),
            )
            _overlay_choice(numbers, other_id)
        for own in chosen:
            if own in report.sentences and report.sentences[own] not in report.headline:
                say(f"{report.sentences[own]}.")
        if len(chosen) == 1:
            tag_bar("channel_tag", test_id, report.id, chosen[0], report.tags)

    comparison = compare(visit.actor(), test_id, report.id, chosen, other_id, window_s)
    _, seconds = time_unit(comparison)

    def zoom(edges: list[float]) -> None:
        st.query_params.pop("window_s", None)
        if edges:
            st.query_params["window_s"] = "_".join(f"{edge * seconds:.9g}" for edge in edges)

    figure = comparison_figure(comparison, window_s)
    chart("comparison", figure, f"{title} in cycle {report.number} and in the reference", zoom=zoom)
    hint = "Drag across a plot to zoom in; double-click to see the whole cycle."
    if comparison.is_realigned:
        hint = f"The reference is shifted or stretched to line up with this cycle. {hint}"
    say(hint, "quiet")


def _overlay_choice(numbers: dict[int, int], other_id: int | None) -> None:
    def choose() -> None:
        ids = {number: cycle_id for cycle_id, number in numbers.items()}
        visit.select(other_id=ids.get(st.session_state.overlay))

    st.session_state.overlay = numbers.get(other_id or 0)
    st.number_input(
        "Overlay another cycle",
        min(numbers.values()),
        max(numbers.values()),
        value=None,
        key="overlay",
        on_change=choose,
        placeholder="Overlay cycle no.",
        label_visibility="collapsed",
        width=200,
    )


def _window() -> tuple[float, float] | None:
    try:
        start, stop = map(float, st.query_params.get("window_s", "").split("_"))
    except ValueError:
        return None
    return (start, stop) if -1e12 < start < stop < 1e12 else None
