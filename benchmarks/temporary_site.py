"""A site in a scratch folder, fed and read through the actions that every interface calls."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rigwatch.core.actions.export import export_table
from rigwatch.core.actions.importing import import_files
from rigwatch.core.actions.jobs import get_job
from rigwatch.core.actions.settings import analyse
from rigwatch.core.actions.site import Actor, open_site
from rigwatch.core.home import Home
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.words import Export


@contextmanager
def temporary_site() -> Iterator[Actor]:
    with tempfile.TemporaryDirectory() as folder, open_site(Home(Path(folder, "home"))) as site:
        site.run_all_jobs()
        yield Actor(site, "benchmark")


def feed(actor: Actor, name: str, tables: Iterable[pa.Table], reference: str | None = None) -> None:
    """Import tables that have a `cycle` column, and wait for their analysis."""
    with tempfile.TemporaryDirectory() as folder:
        for at, table in enumerate(tables):
            pq.write_table(table, Path(folder, f"{at}.parquet"), use_dictionary=False)
        _wait(actor, import_files(actor, name, [Path(folder)], ReadOptions("cycle")))
    _wait(actor, analyse(actor, name, reference))


def _wait(actor: Actor, job_id: int) -> None:
    job = get_job(actor, job_id, wait_s=3600)
    if job.state != "done":
        raise SystemExit(f"{job.error} {job.refused}")


def results(actor: Actor, name: str, what: Export, cycle: int | None = None) -> pd.DataFrame:
    return export_table(actor, name, what, cycle).to_pandas()
