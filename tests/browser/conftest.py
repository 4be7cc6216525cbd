from urllib.parse import urlsplit

import pytest

from driving import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails its test on a script error, or on any request that would leave this machine."""
    page = browser.new_page(viewport={"width": 1440, "height": 1400})
    page.set_default_timeout(60_000)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(urlsplit(request.url)))
    yield page
    page.close()
    assert errors == []
    assert {url.hostname for url in requests if url.scheme.startswith("http")} == {"127.0.0.1"}
