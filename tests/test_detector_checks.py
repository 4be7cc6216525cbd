"""What every registered detector must do."""

import copy
import functools
from dataclasses import replace

import numpy as np
import pytest

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detector import Setting
from rigwatch.core.cycles.detectors import DETECTORS
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.learning import learn, measure
from rigwatch.core.cycles.notebook import measure_test
from rigwatch.core.cycles.scoring import score
from rigwatch.core.samples.arrays import load_arrays, save_arrays

from support import as_cycle, small_rig

RIG = small_rig()
LAYOUT = as_cycle(RIG.cycle(1)).layout
OIL = LAYOUT.channels.index("P_oil")

pytestmark = pytest.mark.parametrize("detector", DETECTORS.values(), ids=list(DETECTORS))


def cycle(number, layout=LAYOUT, **changes):
    simulated = RIG.cycle(number)
    channels = simulated.channels | {
        name: change(simulated.channels.get(name)) for name, change in changes.items()
    }
    return as_cycle(replace(simulated, channels=channels), layout)


def fit(detector, cycles=None):
    cycles = cycles or [cycle(number) for number in range(1, 6)]
    return detector.fit([detector.digest(own, len(cycles)) for own in cycles], cycles[0].layout)


def garbled(values):
    """Wrong in every way at once: level, course, noise, and a spike."""
    values = np.random.default_rng(0).permutation(values) * 1.5
    values[100] *= 20
    return values


def test_describes_itself(detector):
    assert DETECTORS[detector.key] is detector
    assert detector.key.isidentifier()
    assert detector.title
    assert detector.question.endswith("?")


def test_gives_a_departure_of_zero_or_more_for_each_channel(detector):
    measured = detector.measure(fit(detector), cycle(9))
    for values in (measured.departure, *measured.details.values()):
        assert values.shape == (len(LAYOUT.channels),)
        assert not np.isinf(values).any()
    assert measured.departure[OIL] >= 0
    assert not (measured.departure < 0).any()


def test_ranks_a_garbled_channel_first_in_cycles_it_has_not_seen(detector):
    model = fit(detector)
    healthy = np.max([detector.measure(model, cycle(n)).departure for n in range(6, 12)], axis=0)
    for number in range(12, 16):
        departure = detector.measure(model, cycle(number, P_oil=garbled)).departure
        assert np.nanargmax(departure / (healthy + 1e-3)) == OIL
        assert departure[OIL] > 2 * healthy[OIL]


def test_repeats_exactly(detector):
    first, second = (detector.measure(fit(detector), cycle(9)).departure for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_measuring_changes_neither_model_nor_cycle(detector):
    model, unseen = fit(detector), cycle(9)
    before = copy.deepcopy((model, unseen.standard))
    alone = detector.measure(model, unseen).departure
    detector.measure(model, cycle(10, P_oil=garbled))
    np.testing.assert_equal((model, unseen.standard), before)
    np.testing.assert_array_equal(detector.measure(model, unseen).departure, alone)


def test_model_survives_storage(detector, tmp_path):
    model = fit(detector)
    stored = load_arrays(tmp_path, save_arrays(tmp_path, model))
    np.testing.assert_array_equal(
        *(detector.measure(own, cycle(9)).departure for own in (model, stored))
    )


def test_channel_order_does_not_matter(detector):
    turned = replace(LAYOUT, channels=LAYOUT.channels[::-1], units=LAYOUT.units[::-1])
    straight = detector.measure(fit(detector), cycle(9, P_oil=garbled)).departure
    model = fit(detector, [cycle(number, turned) for number in range(1, 6)])
    back = detector.measure(model, cycle(9, turned, P_oil=garbled)).departure[::-1]
    # Random splits differ with the order, so a forest agrees only roughly.
    np.testing.assert_allclose(back, straight, rtol=0.25, atol=1e-4)


def test_units_do_not_matter(detector):
    def in_pascal(values):
        return values * 1e5

    plain = detector.measure(fit(detector), cycle(9)).departure
    model = fit(detector, [cycle(number, P_oil=in_pascal) for number in range(1, 6)])
    scaled = detector.measure(model, cycle(9, P_oil=in_pascal)).departure
    np.testing.assert_allclose(scaled, plain, rtol=0.25, atol=1e-4)


def test_a_channel_that_is_gone_spoils_no_other(detector):
    model = fit(detector)
    whole = detector.measure(model, cycle(9)).departure
    without = detector.measure(model, cycle(9, P_oil=lambda values: None)).departure
    np.testing.assert_allclose(np.delete(without, OIL), np.delete(whole, OIL), rtol=0.5, atol=1e-3)


@pytest.mark.parametrize("reading", [0.0, 7.3, np.nan, np.inf, 1e34])
def test_survives_a_constant_or_empty_channel(detector, reading):
    def constant(values):
        return np.full_like(values, reading)

    odd_model = fit(detector, [cycle(number, P_oil=constant) for number in range(1, 6)])
    for model in (odd_model, fit(detector)):
        for unseen in (cycle(9), cycle(9, P_oil=constant)):
            departure = detector.measure(model, unseen).departure
            assert not np.isinf(departure).any()
            assert np.isfinite(departure[OIL + 1 :]).all()


@pytest.mark.parametrize("rows", [1, 2, 5])
@pytest.mark.parametrize("layout", [Layout(("a",)), Layout(("a", "b")), Layout(("a",), ("a",))])
def test_tiny_input_gives_a_measurement_or_a_reason(detector, rows, layout):
    def tiny():
        random = np.random.default_rng(0)
        return Cycle.from_columns(
            layout, np.arange(rows), random.random((len(layout.channels), rows))
        )

    outcome = measure(detector, learn([detector], [tiny, tiny])[detector.key].model, tiny())
    assert outcome if isinstance(outcome, str) else not np.isinf(outcome.departure).any()


def test_digests_of_a_large_reference_stay_small(detector):
    long = as_cycle(replace(RIG, samples=100_000).cycle(1))
    digest = detector.digest(long, reference_size=100)
    assert sum(np.asarray(own).nbytes for own in digest.values()) < long.standard.nbytes / 10


@functools.cache
def measured_test(key):
    return measure_test(
        lambda row: cycle(row + 1, **({"P_oil": garbled} if row >= 17 else {})),
        20,
        range(10),
        [key],
    )


def test_scores_a_fault_past_the_threshold_and_health_below_it(detector):
    scores = score(LAYOUT, measured_test(detector.key), range(10))
    assert (scores.by_channel[0, 17:, OIL] >= 1).all()
    assert not (scores.by_channel[0, :17] >= 1).any()
    details = {
        name: float(own[19, OIL]) for name, own in scores.weighed[detector.key].details.items()
    }
    words = detector.describe(details, Setting("bar", 1600, LAYOUT.channels))
    assert words[0].islower()
    assert "nan" not in words.split()


def test_a_score_never_depends_on_later_cycles(detector):
    whole = measured_test(detector.key)
    earlier = {detector.key: {name: own[:18] for name, own in whole[detector.key].items()}}
    scores = [score(LAYOUT, own, range(10)).by_channel[0, :18] for own in (whole, earlier)]
    np.testing.assert_allclose(*scores, rtol=1e-5, atol=1e-6)
