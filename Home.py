"""The site: start-up, routes and navigation. Run it with `rigwatch serve` or `streamlit run`."""

import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount, Route

from rigwatch.core.actions.site import open_site
from rigwatch.core.actions.warm_up import warm_up
from rigwatch.core.home import Home
from rigwatch.server.address import Address
from rigwatch.server.api import create_api
from rigwatch.server.guard import Guard
from rigwatch.ui import text, visit
from rigwatch.ui.components.chart import PLOTLY_URL, plotly_script

LOGO = str(Path(__file__).parent / "ui" / "logo.svg")
TOKEN = secrets.token_urlsafe(32)


def main() -> None:
    st.set_page_config(page_icon=LOGO, layout="wide", menu_items={"About": "Rigwatch"})
    st.logo(LOGO)
    text.add_styles()
    pages = [
        st.Page("pages/overview.py", title="Home", icon=":material/traffic:", default=True),
        st.Page("pages/findings.py", title="Findings", icon=":material/inbox:"),
        st.Page("pages/cycles.py", title="Cycles", icon=":material/apps:"),
        st.Page("pages/trends.py", title="Trends", icon=":material/show_chart:"),
        st.Page("pages/data.py", title="Data", icon=":material/upload_file:"),
        st.Page("pages/jobs.py", title="Jobs", icon=":material/pending_actions:"),
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Rigwatch")
    with text.explained():
        page.run()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Jobs run from here on, whether or not anyone visits."""
    with open_site(Home.locate()) as site:
        visit.attach(site)
        site.run_all_jobs()
        threading.Thread(target=warm_up, daemon=True).start()
        host = st.get_option("server.address") or "127.0.0.1"
        host = f"[{host}]" if ":" in host else host
        Address(f"http://{host}:{st.get_option('server.port')}", TOKEN).publish(site.home)
        try:
            yield
        finally:
            site.home.address.unlink(missing_ok=True)


app = st.App(
    main,
    lifespan=lifespan,
    routes=[Mount("/api", create_api(TOKEN, visit.actor)), Route(PLOTLY_URL, plotly_script)],
    middleware=[Middleware(Guard)],
)
