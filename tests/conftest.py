import os
from pathlib import Path

import hypothesis
import pytest

from rigwatch.core.actions.site import Actor, open_site
from rigwatch.core.home import Home

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def actor(tmp_path_factory):
    """One real database with real workers, shared by the tests; each uses a test of its own."""
    with open_site(Home(tmp_path_factory.mktemp("home"))) as site:
        site.run_all_jobs()
        yield Actor(site, "tester")


@pytest.fixture
def name(tmp_path):
    return tmp_path.name


@pytest.fixture(scope="session")
def public_data():
    if "RIGWATCH_DATA" not in os.environ:
        pytest.skip("set RIGWATCH_DATA to the folder of public data sets")
    return Path(os.environ["RIGWATCH_DATA"]).resolve()
