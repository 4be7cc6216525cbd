"""Home: which rig needs a decision?"""

import streamlit as st

from rigwatch.core.actions.status import Status, status
from rigwatch.core.words import Light, counted
from rigwatch.ui import visit
from rigwatch.ui.components.cards import cards
from rigwatch.ui.header import REFRESH_S, no_tests
from rigwatch.ui.text import say


def summary(tests: list[Status]) -> str:
    lights = [test.light for test in tests if not test.is_closed]
    if not lights:
        return "Every test is closed."
    if set(lights) == {Light.GREEN}:
        return "Every test is running like its reference."
    meanings = {
        Light.RED: "abnormal",
        Light.AMBER: "to watch",
        Light.GREY: "not known",
        Light.GREEN: "like the reference",
    }
    parts = [
        f"{lights.count(light)} {words}" for light, words in meanings.items() if light in lights
    ]
    return f"{counted(len(lights), 'running test')}: {', '.join(parts)}."


@st.fragment(run_every=REFRESH_S)
def overview() -> None:
    tests = status(visit.actor())
    if not tests:
        no_tests()
        return
    say(summary(tests), "answer")
    cards(tests)


overview()
