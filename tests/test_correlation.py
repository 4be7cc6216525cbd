import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.cycles.cycle import Cycle
from rigwatch.core.cycles.detectors.correlation import CorrelationDifference, correlations, square
from rigwatch.core.cycles.layout import Layout
from rigwatch.core.cycles.ordering import worst_in_order

import naive

DETECTOR = CorrelationDifference()


def related(seed, channels=6, samples=200):
    random = np.random.default_rng(seed)
    return random.normal(size=(channels, 2)) @ random.normal(size=(2, samples)) + random.normal(
        size=(channels, samples)
    )


def as_cycle(values):
    return Cycle.from_columns(
        Layout(tuple(map(str, range(len(values))))), np.arange(values.shape[1]), values
    )


def model_of(values):
    return DETECTOR.fit([DETECTOR.digest(as_cycle(values), 1)], as_cycle(values).layout)


@given(
    seed=st.integers(0, 999),
    samples=st.sampled_from([50, 9000]),
    gaps=st.lists(st.tuples(st.integers(0, 5), st.floats(0, 1), st.floats(0, 1)), max_size=4),
    constant=st.booleans(),
    offset=st.sampled_from([0, 1e9]),
)
def test_agrees_with_pairwise_pearson(seed, samples, gaps, constant, offset):
    values = related(seed, samples=samples) + offset
    if constant:
        values[2] = 0.1
    for channel, start, share in gaps:
        values[channel, int(start * samples) : int((start + share) * samples)] = np.nan
    np.testing.assert_allclose(
        correlations(as_cycle(values)), naive.correlations(values), atol=2e-3
    )


def test_the_reference_itself_and_a_gain_or_offset_measure_zero():
    values = related(0)
    changed = values.copy()
    changed[1] = 3 * changed[1] + 100
    for own in (values, changed):
        assert DETECTOR.measure(model_of(values), as_cycle(own)).departure.max() < 1e-6


def test_mean_departure_is_the_papers_score():
    reference, cycle = related(0), related(1)
    difference = np.abs(np.corrcoef(reference) - np.corrcoef(cycle))
    departure = DETECTOR.measure(model_of(reference), as_cycle(cycle)).departure
    np.testing.assert_allclose(
        departure.mean(), difference[np.triu_indices(6, 1)].mean(), rtol=1e-5
    )


def test_noise_in_one_channel_changes_only_its_row_and_column():
    values = related(0)
    model = model_of(values)
    values[3] = np.random.default_rng(5).normal(size=200)
    evidence = DETECTOR.measure(model, as_cycle(values)).evidence
    change = np.nan_to_num(np.abs(square(evidence["pairs"]) - square(model["pairs"])))
    assert change[3].max() > 0.3
    assert np.delete(np.delete(change, 3, 0), 3, 1).max() < 1e-3


def test_the_matrix_opens_on_the_worst_and_keeps_a_block_together():
    change = np.random.default_rng(0).uniform(0, 0.02, (40, 40))
    block = [3, 17, 25, 38]
    change[np.ix_(block, block)] = 0.8
    change = (change + change.T) / 2
    np.fill_diagonal(change, np.nan)
    order = worst_in_order(change, most=10)
    assert len(order) == 10
    assert sorted(order[:4]) == block
