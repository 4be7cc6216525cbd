"""The site as `streamlit run Home.py` starts it."""

import os
import stat
import subprocess
import sys

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rigwatch.core.home import Home
from rigwatch.server.address import Address
from rigwatch.server.connection import running_site
from rigwatch.server.serving import SITE_SCRIPT

from support import eventually


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    command = [
        sys.executable,
        "-P",
        "-m",
        "streamlit",
        "run",
        SITE_SCRIPT,
        "--server.port=0",
        "--server.headless=true",
    ]
    with subprocess.Popen(
        command, env=os.environ | {"RIGWATCH_HOME": str(home.root)}, cwd=home.root
    ) as process:
        try:
            eventually(lambda: running_site(home))
            process.home, process.address = home, Address.read(home)
            yield process
        finally:
            process.terminate()


@pytest.fixture
def client(site):
    headers = {"Authorization": f"Bearer {site.address.token}"}
    with httpx.Client(base_url=site.address.url, headers=headers, trust_env=False) as client:
        yield client


def test_it_listens_on_loopback_only_and_talks_to_nobody_else(site):
    sockets = psutil.Process(site.pid).net_connections()
    assert {own.laddr.ip for own in sockets} == {"127.0.0.1"}
    assert {own.raddr.ip for own in sockets if own.raddr} <= {"127.0.0.1"}


def test_it_answers_only_to_its_own_host(client):
    assert client.get("/", headers={"Host": "localhost:9000"}).status_code == 200
    for host in ("rig.example", "localhost.example", "127.0.0.1.example:80"):
        assert client.get("/", headers={"Host": host}).status_code == 403


def test_pages_may_load_nothing_from_elsewhere(client):
    assert client.get("/").headers["content-security-policy"].startswith("default-src 'self'")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://rig.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_cross_site_writes_are_refused(client, headers):
    assert client.post("/api/status", json={}, headers=headers).status_code == 403


def test_the_websocket_takes_only_its_own_origin(site):
    url = site.address.url.replace("http", "ws") + "/_stcore/stream"
    with connect(url, origin=site.address.url, proxy=None):
        pass
    with pytest.raises(InvalidStatus, match="403"):
        connect(url, origin="http://localhost:1", proxy=None)


def test_the_api_needs_the_token_which_only_the_owner_can_read(site, client):
    assert client.post("/api/status", json={}).json() == []
    assert (
        client.post("/api/status", json={}, headers={"Authorization": "Bearer no"}).status_code
        == 401
    )
    assert stat.S_IMODE(site.home.address.stat().st_mode) == 0o600


def test_the_api_explains_a_refusal(client):
    response = client.post("/api/analyse", json={"test": "nope"})
    assert response.status_code == 404
    assert response.json()["detail"].startswith("There is no test")
    assert client.post("/api/analyse", json={"nmae": "x"}).status_code == 422
