"""Accuracy on real rigs, beside a trivial baseline and PyOD."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from measuring import print_table
from pyod.models.iforest import IForest
from pyod.models.knn import KNN
from pyod.models.pca import PCA
from sklearn.metrics import roc_auc_score
from temporary_site import feed, results, temporary_site

from rigwatch.core.actions.site import Actor
from rigwatch.core.words import Export

STARTS = (211, 344, 477, 610, 943, 1076, 1209, 1342, 1675, 1808, 1941, 2074)
TASK_CYCLES, REFERENCE_CYCLES = 123, 10


def data_file(*parts: str) -> Path | None:
    if "RIGWATCH_DATA" not in os.environ:
        print(f"Skipped {parts[0]}: set RIGWATCH_DATA to the folder of public data sets.")
        return None
    return Path(os.environ["RIGWATCH_DATA"], *parts)


def all_ways(
    actor: Actor, name: str, samples: pd.DataFrame, channels: list[str]
) -> dict[str, pd.Series]:
    """Scores of the cycles after the first ten, each way scaled so that 1 is its own threshold."""
    feed(actor, name, [pa.Table.from_pandas(samples, preserve_index=False)])
    ours = results(actor, name, Export.SCORES).set_index("cycle")
    ways = {
        "Rigwatch": ours["severity"],
        "The paper's two scores": ours[["correlation", "regression"]].max(axis=1),
    }
    features = samples.groupby("cycle")[channels].agg(["mean", "std", "min", "max"]).fillna(0)
    reference = features[:REFERENCE_CYCLES]
    standard = ((features - reference.mean()) / reference.std()).loc[:, reference.std() > 0]
    ways["Any mean 3 sd off"] = standard.xs("mean", axis=1, level=1).abs().max(axis=1) / 3
    for model in (IForest(random_state=0), PCA(n_components=5), KNN(n_neighbors=3)):
        model.fit(standard[:REFERENCE_CYCLES].to_numpy())
        scores = model.decision_function(standard.to_numpy()) - model.threshold_ + 1
        ways[f"PyOD {type(model).__name__}"] = pd.Series(scores, standard.index)
    return {way: scores.iloc[REFERENCE_CYCLES:] for way, scores in ways.items()}


def hydraulic() -> None:
    if not (path := data_file("hydraulic", "samples.parquet")):
        return
    samples, truth = (
        pd.read_parquet(path),
        pd.read_csv(path.with_name("conditions.csv"), index_col="cycle"),
    )
    faulty, tasks = (truth["valve_pct"] < 100) | (truth["pump_leak"] > 0), defaultdict(list)
    with temporary_site() as actor:
        for start in STARTS:
            part = samples[
                samples["cycle"].between(start - REFERENCE_CYCLES, start + TASK_CYCLES - 1)
            ]
            for way, scores in all_ways(actor, str(start), part, list(samples.columns[2:])).items():
                tasks[way].append(scores)
    rows = []
    for way, own in tasks.items():
        flagged = pd.concat(own) >= 1
        is_faulty = faulty[flagged.index].to_numpy()
        auroc = np.mean([roc_auc_score(faulty[scores.index], scores) for scores in own])
        shares = (
            f"{flagged[kind].mean():.1%} ({flagged[kind].sum():,} of {kind.sum():,})"
            for kind in (is_faulty, ~is_faulty)
        )
        rows.append((way, float(auroc), *shares))
    print_table(
        "Hydraulic rig, twelve tasks",
        ["Way", "Mean AUROC", "Faulty flagged", "Healthy flagged"],
        rows,
    )


def wear() -> None:
    battery, mill = (
        data_file("calce_cs2_35", "samples.parquet"),
        data_file("nasa_milling", "signals.parquet"),
    )
    if not battery or not mill:
        return
    lost = -pd.read_csv(battery.with_name("cycles.csv"), index_col="cycle")["discharge_Ah"]
    cuts = pd.read_csv(mill.with_name("cuts.csv"), index_col="cut")
    signals = pd.read_parquet(mill).rename(columns={"cut": "cycle"})
    by_case = defaultdict(list)
    with temporary_site() as actor:
        channels = ["Current(A)", "Voltage(V)", "Internal_Resistance(Ohm)"]
        ways = all_ways(actor, "battery", pd.read_parquet(battery), channels)
        for case, own in cuts.groupby("case"):
            if own["VB"].iloc[REFERENCE_CYCLES:].count() >= 3:
                part = signals[signals["cycle"].isin(own.index)]
                for way, scores in all_ways(
                    actor, f"case {case}", part, list(signals.columns[1:])
                ).items():
                    by_case[way].append(scores.corr(cuts["VB"], "spearman"))
    print_table(
        "Rank correlation with wear",
        [
            "Way",
            "Battery: capacity lost",
            f"Mill: flank wear, median of {len(by_case['Rigwatch'])} cases",
        ],
        [
            (way, scores.corr(lost, "spearman"), float(np.nanmedian(by_case[way])))
            for way, scores in ways.items()
        ],
    )
