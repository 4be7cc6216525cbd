"""The top of a page about one test: the choice of test, its light, and keeping both fresh."""

import streamlit as st

from rigwatch.core.actions.importing import build_demo
from rigwatch.core.actions.status import Status, status
from rigwatch.ui import visit
from rigwatch.ui.left_out import left_out
from rigwatch.ui.text import say, say_light

REFRESH_S = 3


def no_tests() -> None:
    say("There are no tests yet.", "answer")
    with st.container(horizontal=True):
        if st.button("Import your files", type="primary", icon=":material/upload_file:"):
            st.switch_page("pages/data.py")
        if st.button("Add three simulated rigs"):
            build_demo(visit.actor())
            st.rerun()


def choose_test(tests: list[Status]) -> Status:
    """The one in the URL, else the one last looked at, else the worst."""
    by_id = {test.id: test for test in sorted(tests, key=lambda test: test.name.casefold())}
    linked = visit.selected_one("test")
    if linked is not None and linked not in by_id:
        say("The test in this link no longer exists, so another one is shown.", "problem")
    wanted = linked or st.session_state.get("last_test")
    test = by_id.get(wanted or 0, tests[0])
    st.session_state.last_test = st.session_state.test_choice = test.id
    visit.select(test=test.id)

    def switch() -> None:
        st.query_params.from_dict(visit.link(test=st.session_state.test_choice))

    st.selectbox(
        "Test",
        by_id,
        format_func=lambda own: by_id[own].name + (" (simulated)" if by_id[own].simulated else ""),
        key="test_choice",
        on_change=switch,
        label_visibility="collapsed",
        width=260,
    )
    return test


def test_header(with_light: bool = True) -> Status:
    """Ends the page if there is no test, or the test has no cycles yet."""
    tests = status(visit.actor())
    if not tests:
        no_tests()
        st.stop()
    with st.container(horizontal=True, vertical_alignment="center"):
        test = choose_test(tests)
        if with_light or not test.cycles:
            say_light(test.light, test.reason)
        with st.container(width="content", horizontal=True):
            if with_light and (test.finding_id or test.unseen):
                link = visit.link(test=test.id, finding=test.finding_id)
                st.page_link(
                    "pages/findings.py",
                    label="Findings",
                    icon=":material/inbox:",
                    query_params=link,
                )
            keep_fresh([test])
    with st.container(gap="xsmall"):
        left_out(test)
    if not test.cycles:
        st.stop()
    return test


@st.fragment(run_every=REFRESH_S)
def keep_fresh(shown: list[Status]) -> None:
    """Redraw the page when these tests have new results, and only then."""

    def results(tests: list[Status]) -> set[tuple[object, ...]]:
        return {(own.id, own.judged_at, own.light, own.reason) for own in tests}

    now = status(visit.actor(), shown[0].id if len(shown) == 1 else None)
    if results(now) != results(shown):
        st.rerun()
    if activity := next((own.activity for own in now if own.activity), None):
        st.page_link("pages/jobs.py", label=activity, icon=":material/pending_actions:")
