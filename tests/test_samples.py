import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.errors import StorageError
from rigwatch.core.samples.store import SampleFile, write_samples
from rigwatch.core.signals.thinning import thin

DECIMALS = st.builds(
    lambda digits, places: digits / 10**places, st.integers(-(10**12), 10**12), st.integers(0, 9)
)


def stored(folder, **columns):
    time_s = np.arange(len(next(iter(columns.values())))) / 10
    return folder / write_samples(
        folder, time_s, {name: pa.chunked_array([own]) for name, own in columns.items()}
    )


@given(
    st.one_of(
        *(
            st.lists(own | st.none(), min_size=1, max_size=200)
            for own in (DECIMALS, st.floats(allow_nan=False), st.floats(width=32, allow_nan=False))
        )
    )
)
def test_every_value_comes_back_exactly(tmp_path_factory, values):
    path = stored(tmp_path_factory.mktemp("samples"), x=pa.array(values, pa.float64()))
    assert SampleFile(path).table()["x"].to_pylist() == values


def test_one_finer_value_among_many_is_not_rounded(tmp_path):
    values = np.ones(10_000)
    values[7001] = 1.0625001
    [back] = SampleFile(stored(tmp_path, x=pa.array(values))).numbers(["x"])
    np.testing.assert_array_equal(back, values)


def test_decimals_are_kept_as_whole_numbers_and_other_types_as_they_are(tmp_path):
    columns = {
        "a.b": pa.array([1.125, 85.3]),
        "count": pa.array([2**60 + 1, 3]),
        "state": pa.array(["x", None]),
    }
    path = stored(tmp_path, **columns)
    assert pq.read_schema(path).field("a.b").type == pa.int32()
    assert SampleFile(path).table().drop_columns("time_s").equals(pa.table(columns))
    assert [own is None for own in SampleFile(path).numbers(["a.b", "state", "absent"])] == [
        False,
        True,
        True,
    ]


def test_a_damaged_file_is_never_read_as_data(tmp_path):
    path = stored(tmp_path, x=pa.array(np.random.default_rng(0).random(5000)))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(StorageError, match="damaged"):
        SampleFile(path).table()


@given(samples=st.integers(30, 20_000), seed=st.integers(0, 99))
def test_thinning_keeps_spikes_and_bridges_no_gap(samples, seed):
    random = np.random.default_rng(seed)
    time_s, values = np.arange(samples, dtype=float), random.normal(size=samples)
    values[random.integers(samples)] = 50
    pause = random.integers(1, samples)
    time_s[pause:] += 100
    x, y = thin(time_s, values, buckets=50)
    assert len(x) <= 105
    assert (np.nanmax(y), np.nanmin(y)) == (50, values.min())
    joined = ~np.isnan(y[:-1] + y[1:])
    assert not (joined & (x[:-1] < time_s[pause]) & (x[1:] >= time_s[pause])).any()
