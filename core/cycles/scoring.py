"""From the detectors' measurements to scores, and from those to one severity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigwatch.core.cycles.detector import LEAST_FOR_VARIATION, History, Weighed
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.samples.arrays import Arrays
from rigwatch.core.signals.calibration import Scale, known_mean
from rigwatch.core.words import KINDS, Kind


@dataclass(frozen=True)
class Scores:
    """Unclipped, and NaN where unknown. Detectors are in the order of `weighed`."""

    weighed: dict[str, Weighed]
    in_force: dict[str, Scale]
    by_cycle: np.ndarray
    """Cycles × detectors."""
    by_channel: np.ndarray
    """Detectors × cycles × channels."""
    by_kind: dict[Kind, np.ndarray]
    """Cycles × channels: the evidence for each kind of finding."""
    gross: np.ndarray
    """Cycles × channels: a shared shift, on a scale where 1 is gross."""
    deciding: list[str]
    """The detectors that make up the severity."""
    unreferenced: np.ndarray
    """The channels whose sensor was faulty in too much of the reference."""

    @property
    def ensemble(self) -> np.ndarray:
        return known_mean(np.clip(self.by_cycle, 0, 1), axis=1)

    @cached_property
    def channel_severity(self) -> np.ndarray:
        return severity_of(self.by_kind, self.gross)

    @property
    def severity(self) -> np.ndarray:
        return np.fmax.reduce(self.channel_severity, axis=1)


def severity_of(by_kind: Mapping[Kind, np.ndarray], gross: np.ndarray) -> np.ndarray:
    """The worst evidence. A change of conditions is not abnormal until it is gross."""
    worst = np.fmax(by_kind[Kind.MACHINE], by_kind[Kind.SENSOR])
    worst = np.fmax(worst, by_kind[Kind.LIMIT])
    return np.where(gross >= 1, np.fmax(worst, gross), worst)


def baseline_rows(reference: Sequence[int], cycles: int) -> list[int]:
    """The reference itself or, as in the paper, the cycle after a reference of one."""
    if len(reference) > 1:
        return list(reference)
    return [row + 1 for row in reference if row + 1 < cycles]


def score(
    layout: Layout,
    measured: Mapping[str, Arrays],
    reference: Sequence[int],
    thresholds: Mapping[str, float] | None = None,
    left_out: np.ndarray | None = None,
) -> Scores:
    """`measured` has each detector's fields as cycles × channels; `reference` gives row numbers.

    `thresholds` overrides calibrated ones; one that is not above its baseline would turn the
    scale round, and is not used. `left_out` marks the readings of sensors tagged as defect.
    """
    shape = next(iter(measured.values()))["departure"].shape
    healthy = baseline_rows(reference, shape[0])
    distrusted = tagged = np.zeros(shape, dtype=bool) if left_out is None else left_out
    unreferenced = _too_few_trusted(distrusted, healthy)
    weighed, in_force, by_cycle, by_channel = {}, {}, {}, {}
    # Sensors come first, so that a faulty one can be kept from spoiling any other score.
    for key in sorted(measured, key=lambda own: DETECTORS[own].kind != Kind.SENSOR):
        if len(measured[key]) == 1 and np.isnan(measured[key]["departure"]).all():
            own = Weighed(measured[key]["departure"], {"size": measured[key]["departure"]})
        else:
            own = DETECTORS[key].weigh(_history(layout, measured[key], healthy, distrusted))
        chosen, scale = (thresholds or {}).get(key, np.nan), own.scale
        in_force[key] = (
            Scale(scale.baseline, np.array(chosen)) if chosen > scale.baseline else scale
        )
        stricter = np.nan_to_num(in_force[key].score(scale.threshold), nan=1)
        by_channel[key] = (own.scores * np.float32(stricter)).astype(np.float32, copy=False)
        overall = np.fmax.reduce(own.scores, axis=1) if own.overall is None else own.overall
        weighed[key], by_cycle[key] = own, in_force[key].score(overall)
        if DETECTORS[key].kind == Kind.SENSOR:
            spoiled = speaks_for(key, own, Kind.SENSOR) & (own.details.get("spoiled", 1) > 0)
            distrusted = distrusted | ((by_channel[key] >= 1) & spoiled)
            unreferenced = _too_few_trusted(distrusted, healthy)
            distrusted = distrusted | unreferenced

    as_the_paper = len(healthy) < LEAST_FOR_VARIATION
    deciding = [key for key in measured if as_the_paper or DETECTORS[key].kind is not None]
    by_kind = {kind: np.full(shape, np.nan, dtype=np.float32) for kind in Kind}
    gross = np.zeros(shape, dtype=np.float32)
    for key in deciding:
        if as_the_paper and DETECTORS[key].kind != Kind.SENSOR:
            by_channel[key] = _shares_of(by_cycle[key], by_channel[key])
        for kind, evidence in by_kind.items():
            if (where := speaks_for(key, weighed[key], kind)).any():
                np.fmax(evidence, by_channel[key], out=evidence, where=where)
        if (shared := weighed[key].shared) is not None:
            by_kind[Kind.CONDITIONS] = np.fmax(by_kind[Kind.CONDITIONS], shared)
            gross = np.fmax(gross, weighed[key].details["gross"])
    # The paper's means raise nothing by now, and show a faulty sensor until it is tagged.
    for key, own in weighed.items():
        if own.overall is not None and (distrusted != tagged).any():
            whole = DETECTORS[key].weigh(_history(layout, measured[key], healthy, tagged)).overall
            assert whole is not None
            by_cycle[key] = in_force[key].score(np.where(np.isnan(own.overall), np.nan, whole))
    return Scores(
        {key: weighed[key] for key in measured},
        in_force,
        np.stack([by_cycle[key] for key in measured], axis=1),
        np.stack([by_channel[key] for key in measured]),
        by_kind,
        gross,
        deciding,
        unreferenced,
    )


def _too_few_trusted(distrusted: np.ndarray, healthy: list[int]) -> np.ndarray:
    return (~distrusted[healthy]).sum(axis=0) < min(len(healthy), LEAST_FOR_VARIATION)


def _history(layout: Layout, fields: Arrays, healthy: list[int], distrusted: np.ndarray) -> History:
    if not distrusted.any():
        return History(layout, fields, healthy)
    trusted = {name: np.where(distrusted, np.float32("nan"), own) for name, own in fields.items()}
    return History(
        layout,
        trusted,
        healthy,
        np.where(distrusted, fields["departure"], np.float32("nan")),
        distrusted,
    )


def speaks_for(key: str, weighed: Weighed, kind: Kind) -> np.ndarray:
    """Where a detector's scores are evidence for this kind of finding."""
    if weighed.kinds is None:
        return np.array(kind == (DETECTORS[key].kind or Kind.MACHINE))
    return weighed.kinds == KINDS.index(kind)


def _shares_of(by_cycle: np.ndarray, by_channel: np.ndarray) -> np.ndarray:
    """With too small a reference to judge single channels, the cycle's score decides, as in
    the paper. The worst channel gets it, and the others their share of it.
    """
    worst = np.fmax(np.fmax.reduce(by_channel, axis=1, keepdims=True), 1e-6)
    return (np.clip(by_channel / worst, 0, 1) * by_cycle[:, None]).astype(np.float32)
