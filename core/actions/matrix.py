"""How the correlations of a cycle's channels differ from the reference's."""

from dataclasses import dataclass

import numpy as np

from rigwatch.core.actions.lookup import Test, find_cycle, find_dataset
from rigwatch.core.actions.site import Actor
from rigwatch.core.cycles.detectors.correlation import square
from rigwatch.core.cycles.ordering import worst_in_order
from rigwatch.core.samples.arrays import StoredArrays, load_arrays
from rigwatch.db import results
from rigwatch.db.tables import Judgement, Model


@dataclass(frozen=True)
class CorrelationMatrix:
    channel_ids: list[int]
    reference: np.ndarray
    cycle: np.ndarray
    total: int


def correlation_matrix(
    actor: Actor, test: Test, cycle_id: int, most: int
) -> CorrelationMatrix | None:
    """The correlations of the `most` channels that changed most, or None if there are none."""
    with actor.site.database.read() as session:
        dataset = find_dataset(session, actor, test)
        judgement = session.get(Judgement, dataset.id)
        if judgement is None or "correlation" not in judgement.models:
            return None
        model = session.get_one(Model, judgement.models["correlation"])
        evidence = results.evidence(session, model.id, find_cycle(session, dataset, cycle_id).id)
    if evidence is None or evidence.problem:
        return None
    folder = actor.site.home.arrays(dataset.id)
    reference, cycle = (
        square(load_arrays(folder, StoredArrays(*stored))["pairs"])
        for stored in ((model.inline, model.file), evidence[:2])
    )
    order = worst_in_order(np.abs(cycle - reference), most)
    cells = np.ix_(order, order)
    ids = judgement.channel_ids
    return CorrelationMatrix(
        [ids[at] for at in order],
        reference[cells],
        cycle[cells],
        int((~np.isnan(cycle)).any(axis=1).sum()),
    )
