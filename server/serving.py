"""Starting the site from the command line."""

import errno
import os
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from rigwatch.core.errors import InputError
from rigwatch.core.home import HOME_VARIABLE, Home
from rigwatch.server.connection import connect, running_site
from rigwatch.server.loopback import is_loopback

SITE_SCRIPT = Path(__file__).parents[1] / "Home.py"


def serve(home: Home, host: str, port: int | None, demo: bool, browser: bool) -> None:
    """Serve until interrupted. If the home already has a site, point to that one."""
    if not is_loopback(host):
        raise InputError(
            f"Rigwatch has no sign-in, so it serves this machine only, not {host}; "
            "reach it from elsewhere through an SSH tunnel."
        )
    # Opening the home first turns a bad one into a sentence, not a server's traceback.
    with connect(home) as connection:
        if connection.url is None and port is not None:
            _check_free(host, port)
        if demo:
            connection.call("build_demo")
        if connection.url:
            _announce(connection.url, home, browser)
            return

    def announce_when_up() -> None:
        while (site := running_site(home)) is None:
            time.sleep(0.1)
        _announce(site.url or "", home, browser)

    threading.Thread(target=announce_when_up, daemon=True).start()
    os.environ[HOME_VARIABLE] = str(home.root)
    options = [
        f"--server.address={host}",
        "--server.headless=true",
        "--logger.hideWelcomeMessage=true",
    ]
    options += [] if port is None else [f"--server.port={port}"]
    import click
    from streamlit.web import cli

    # Ctrl-C is how a site is meant to be stopped.
    with suppress(click.Abort):
        cli.main(["run", str(SITE_SCRIPT), *options], "streamlit", standalone_mode=False)


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except OSError as error:
        problem = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise InputError(f"Port {port} {problem}; choose another with --port.") from error


def _announce(url: str, home: Home, browser: bool) -> None:
    print(f"Rigwatch is running on {home.root}, at:", file=sys.stderr)
    print(url, flush=True)
    # Without a screen, Python would start a text browser in this very terminal.
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(
        os.environ
    )
    if browser and has_screen:
        webbrowser.open(url)
