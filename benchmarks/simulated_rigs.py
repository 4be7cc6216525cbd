"""Accuracy on simulated rigs, with seeds that the detectors were not developed on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from measuring import print_table
from temporary_site import feed, results, temporary_site

from rigwatch.core.actions.settings import delete_test
from rigwatch.core.actions.site import Actor
from rigwatch.core.actions.tags import tag
from rigwatch.core.simulation import (
    BrokenRelation,
    HighLoadLoss,
    NoiseOnly,
    Recurring,
    Rig,
    Rise,
    StuckSensor,
)
from rigwatch.core.words import Export, Verdict

SAMPLES, FIRST_SEED, ONSET = 500, 100, 21
# Each with the kind of finding that it should raise, and the cycles to run after its onset.
FAULTS = {
    "8 °C rise over 60 cycles": (Rise("T_bearing_3", ONSET), "machine", 60),
    "Stuck sensor": (StuckSensor("P_oil", ONSET), "sensor", 6),
    "Noise-only sensor": (NoiseOnly("T_oil", ONSET), "sensor", 6),
    "3% loss at high load only": (HighLoadLoss("P_boost", ONSET), "machine", 6),
    "Broken relation": (BrokenRelation("Coolant_flow", ONSET), "machine", 6),
}


def run(actor: Actor, name: str, rig: Rig, cycles: range) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores and the findings."""
    tables = (
        rig.cycle(own).table().append_column("cycle", pa.array([own] * SAMPLES)) for own in cycles
    )
    feed(actor, name, tables)
    return results(actor, name, Export.SCORES).set_index("cycle"), results(
        actor, name, Export.FINDINGS
    )


def planted(seeds: int = 5) -> None:
    def rows(actor: Actor) -> Iterator[tuple[object, ...]]:
        for channels in (96, 480):
            for title, (fault, kind, cycles) in FAULTS.items():
                delays, ranks, others, paper = [], [], 0, []
                for seed in range(FIRST_SEED, FIRST_SEED + seeds):
                    rig = Rig(channels, SAMPLES, seed=seed, faults=(fault,))
                    scores, findings = run(actor, "rig", rig, range(1, ONSET + cycles))
                    right = (findings["channel"] == fault.channel) & (findings["kind"] == kind)
                    others += int((~right).sum())
                    if right.any():
                        raised = int(findings[right]["raised_cycle"].min())
                        delays.append(raised - ONSET + 1)
                        ranks.append(
                            list(results(actor, "rig", Export.CHANNELS, raised)["channel"]).index(
                                fault.channel
                            )
                            + 1
                        )
                    paper.append(
                        (scores[["correlation", "regression"]].loc[ONSET:].max(axis=1) >= 1)
                        .rolling(2)
                        .min()
                        .max()
                        == 1
                    )
                    delete_test(actor, "rig")
                when = f"{min(delays)} to {max(delays)}" if delays else "never"
                if isinstance(fault, Rise) and delays:
                    when += " ({:.1f} to {:.1f} °C)".format(
                        *(fault.size_at(ONSET + own(delays) - 1) for own in (min, max))
                    )
                yield (
                    title,
                    channels,
                    f"{len(delays)} of {seeds}",
                    when,
                    max(ranks, default=""),
                    others,
                    f"{sum(paper)} of {seeds}",
                )

    with temporary_site() as actor:
        headers = [
            "Fault",
            "Channels",
            "Found, right kind",
            "Faulty cycles until raised",
            "Worst rank",
            "Other findings",
            "The paper's scores pass 1 twice running",
        ]
        print_table("Planted faults", headers, rows(actor))


def healthy(cycles: int = 200) -> None:
    def rows(actor: Actor) -> Iterator[tuple[object, ...]]:
        for channels, seeds in ((16, 20), (96, 20), (480, 10)):
            abnormal = false_findings = 0
            for seed in range(FIRST_SEED, FIRST_SEED + seeds):
                scores, findings = run(
                    actor, "rig", Rig(channels, SAMPLES, seed=seed), range(1, cycles + 11)
                )
                abnormal += int((scores["severity"].loc[11:] >= 1).sum())
                false_findings += findings["finding"].nunique()
                delete_test(actor, "rig")
            yield (
                channels,
                seeds,
                f"{seeds * cycles:,}",
                f"{abnormal} ({abnormal / seeds / cycles:.2%})",
                false_findings,
            )

    with temporary_site() as actor:
        print_table(
            "Healthy tests",
            ["Channels", "Seeds", "Cycles", "Severity 1 or more", "False findings"],
            rows(actor),
        )


def nuisance(seeds: int = 5) -> None:
    """A bump recurs from cycle 15. It is tagged once; true faults follow, one on its channel."""
    faults = (
        Recurring("T_oil", 15, every=12),
        Rise("T_oil", 130, cycles=30),
        HighLoadLoss("P_boost", 100),
    )
    counts = {False: np.zeros(2, int), True: np.zeros(2, int)}
    with temporary_site() as actor:
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            rig = replace(Rig(96, SAMPLES, seed=seed), faults=faults)
            for is_tagged, count in counts.items():
                _, first = run(actor, "rig", rig, range(1, 17))
                if is_tagged:
                    tag(actor, "rig", Verdict.IRRELEVANT, finding=int(first["finding"][0]))
                _, findings = run(actor, "rig", rig, range(17, 161))
                repeats = findings[
                    (findings["channel"] == "T_oil") & findings["raised_cycle"].between(17, 129)
                ]
                count += (
                    len(repeats),
                    len(
                        {"T_oil", "P_boost"} & set(findings[findings["light"] == "red"]["channel"])
                    ),
                )
                delete_test(actor, "rig")
    print_table(
        f"A recurring nuisance, {seeds} seeds",
        ["", "Repeats raised", f"True faults red, of {2 * seeds}"],
        [
            ("Tagged once" if is_tagged else "Not tagged", *own.tolist())
            for is_tagged, own in counts.items()
        ],
    )
