"""Seconds from choosing a new reference to its results, and from a tag to its effect.

python benchmarks/new_reference.py FOLDER [full|long|many]...     after whole_test.py
"""

import sys
import time
from pathlib import Path

from measuring import print_table

from rigwatch.core.actions.grid import cycle_scores
from rigwatch.core.actions.jobs import get_job
from rigwatch.core.actions.logbook import undo
from rigwatch.core.actions.settings import analyse
from rigwatch.core.actions.site import Actor, open_site
from rigwatch.core.actions.tags import tag
from rigwatch.core.home import Home
from rigwatch.core.words import Verdict


def timings(folder: Path, size: str) -> tuple[str, float, float, float]:
    """Starting the workers is included."""
    with open_site(Home(folder / f"{size}-home")) as site:
        site.run_all_jobs()
        actor = Actor(site, "benchmark")
        first = cycle_scores(actor, size).chosen_reference[0] % 2 + 1
        started = time.perf_counter()
        job_id = analyse(actor, size, f"{first}-{first + 9}")
        while cycle_scores(actor, size).outdated:
            time.sleep(0.25)
        answered_s = time.perf_counter() - started
        assert get_job(actor, job_id, wait_s=3600).state == "done"
        whole_s = time.perf_counter() - started

        started = time.perf_counter()
        entry = tag(actor, size, Verdict.DEFECT_SENSOR, channel="T_bearing_3")
        tagged_s = time.perf_counter() - started
        undo(actor, size, [entry.id])
    return size, answered_s, whole_s, tagged_s


if __name__ == "__main__":
    print_table(
        "After a new reference, and after a tag",
        ["Test", "First scores and light, s", "All detectors, s", "A tag takes effect, s"],
        (timings(Path(sys.argv[1]), size) for size in sys.argv[2:] or ["long", "full", "many"]),
    )
