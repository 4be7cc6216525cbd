"""Data: bring files in, say what each channel is, and take results out."""

import streamlit as st

from rigwatch.core.actions.logbook import list_tags
from rigwatch.core.actions.status import status
from rigwatch.core.words import Export
from rigwatch.ui import visit
from rigwatch.ui.dataset_settings import (
    close_button,
    delete_dialog,
    download,
    roles_form,
    target_field,
)
from rigwatch.ui.header import choose_test
from rigwatch.ui.text import say
from rigwatch.ui.upload import last_import, upload_form

tests = status(visit.actor())
say("Drop a test's files here. Importing a file twice does no harm.", "answer")
with st.container():
    upload_form(tests)
with st.container():
    last_import()

if tests:
    st.divider()
    test = choose_test(tests)
    left, right = st.columns([3, 2], gap="large")
    with left:
        if test.cycles:
            roles_form(test)
    with right:
        target_field(test)
        with st.container(horizontal=True):
            download(test, Export.SCORES)
            download(test, Export.FINDINGS)
            download(test, Export.TAGS)
        with st.container(horizontal=True):
            close_button(test)
            if st.button("Delete test…", icon=":material/delete:"):
                delete_dialog(test)
        standing = list_tags(visit.actor(), test.id)
        say(
            "Tags" if standing else "No tags yet; give them on the Cycles page.",
            "heading" if standing else "quiet",
        )
        if standing:
            st.dataframe(
                [
                    {
                        "Cycle": own.cycle,
                        "Channel": own.channel,
                        "Tag": own.act,
                        "Comment": own.comment,
                        "By": own.user,
                    }
                    for own in reversed(standing)
                ],
                placeholder="",
            )
