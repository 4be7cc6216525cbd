"""The least that a click can cost: a button, and a line that says how often it was clicked."""

import streamlit as st

st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Click")
st.html(f"<h2>Clicked {st.session_state.clicks} times</h2>")
