"""Sentences on a page. Users' words go through here, and never through Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from rigwatch.core.errors import RigwatchError
from rigwatch.core.words import Light, sentence
from rigwatch.ui.components import asset

LIGHT_WORDS = {
    Light.RED: "Red",
    Light.AMBER: "Amber",
    Light.GREY: "Grey",
    Light.GREEN: "Green",
}

Style = Literal["answer", "heading", "plain", "quiet", "problem"]


def add_styles() -> None:
    st.html(f"<style>{asset('shared.css')}{asset('page.css')}</style>")


def say(words: str, style: Style = "plain") -> None:
    element = {"answer": "h2", "heading": "h3"}.get(style, "p")
    role = ' role="alert"' if style == "problem" else ""
    st.html(f'<{element} class="rw-{style}"{role}>{escape(words)}</{element}>')


def say_light(light: Light, reason: str) -> None:
    badge = f'<span class="rw-light {light}">{LIGHT_WORDS[light]}</span>'
    st.html(f'<h2 class="rw-answer">{badge} {escape(reason)}</h2>')


@contextmanager
def explained() -> Iterator[None]:
    """Show a refusal as its sentence, in place of the rest of the block."""
    try:
        yield
    except RigwatchError as error:
        say(sentence(str(error)), "problem")
