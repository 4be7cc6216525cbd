"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigwatch.core.errors import InputError
from rigwatch.core.ingest import delimited
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.ingest.staging import stage_file
from rigwatch.core.samples.store import SampleFile

CLEAN = "time [s],T_oil [°C],P_oil [bar]\n0,85.25,3.5\n0.5,86,-0.25\n1,87.5,1200.5\n"
EXPECTED = {"time_s": [0, 0.5, 1], "p oil": [3.5, -0.25, 1200.5], "t oil": [85.25, 86, 87.5]}
HEADER, BODY = CLEAN.split("\n", 1)


def stage(folder, content, name="cycle.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return stage_file(folder / name, ReadOptions(**options), folder)


def values(folder, content, name="cycle.csv", **options):
    [cycle] = stage(folder, content, name, **options).cycles
    return SampleFile(folder / cycle.file).table().to_pydict()


SAVED_AS = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "garbled degree sign": CLEAN.replace("°", "Â°"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "runs of spaces": CLEAN.replace(" ", "").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "title block": f"Rig 4 export\nRate,2\nOperator,night shift,\n\n{CLEAN}",
    "units row": f"time,T_oil,P_oil\ns,°C,bar\n{BODY}",
    "footer": f"{CLEAN}\nTotal,258.75,1203.75\nEnd of file\n",
    "empty rows": CLEAN.replace("\n0.5", "\n\n,,\n0.5") + ",,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header again": CLEAN.replace("\n1,", f"\n{HEADER}\n1,"),
    "other case and spacing": CLEAN.replace("T_oil", " t OIL "),
    "newest first": "\n".join([HEADER, *BODY.splitlines()[::-1]]),
    "typographic minus": CLEAN.replace("-", "−").encode("utf-8-sig"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=list(SAVED_AS))
def test_reads_as_the_clean_file(tmp_path, content):
    assert values(tmp_path, content) == EXPECTED
    assert [own.column.unit for own in stage(tmp_path, content).channels.values()] == ["°C", "bar"]


def test_reads_gzip(tmp_path):
    assert values(tmp_path, gzip.compress(CLEAN.encode()), "cycle.CSV.gz") == EXPECTED


REFUSED = {
    "a word": (CLEAN.replace("86", "oops"), "row 3 has 'oops' under T_oil"),
    "a word in the first row": (CLEAN.replace("85.25", "oops"), "row 2 has 'oops'"),
    "a word below a title": ("Rig 4\n\n" + CLEAN.replace("86", "oops"), "row 5 has 'oops'"),
    "cut short": (CLEAN + "1.5,88", "row 5 has 2 values where the header has 3"),
    "a column more": (CLEAN + "1.5,88,1,7\n" * 50, "row 5 has 4 values"),
    "a new header": (CLEAN + f"{HEADER},x\n" + "1.5,88,1,7\n" * 50, "row 5 has 4 values"),
    "no time": (CLEAN.replace("0.5,86", ",86"), "row 3 has no time"),
    "empty": ("", "empty"),
    "header only": (HEADER, "no rows"),
    "day or month": ("time,x\n03/04/2026 10:00:00,1\n03/04/2026 10:00:01,2\n", "--date-order"),
    "decimal or thousands": ("time\tx\n0\t1,200\n1\t1,300\n", "--decimal"),
    "many cycles": ("cycle,time,x\n1,0,5\n1,1,5\n2,0,5\n2,1,5\n", "--cycle-column cycle"),
    "not text": (bytes(range(256)) * 8, "text|numbers"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=list(REFUSED))
def test_refuses_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        stage(tmp_path, content)


def test_options_settle_what_is_ambiguous(tmp_path):
    dates = stage(tmp_path, REFUSED["day or month"][0], date_order="day-first")
    assert dates.cycles[0].started_at == datetime(2026, 4, 3, 10)
    assert values(tmp_path, REFUSED["decimal or thousands"][0], decimal=",")["x"] == [1.2, 1.3]
    assert values(tmp_path, REFUSED["decimal or thousands"][0], decimal=".")["x"] == [1200, 1300]


def test_a_late_fraction_a_late_first_value_and_long_numbers_are_exact(tmp_path):
    rows = [f"{at};0;;{2**60 + at}" for at in range(30_000)] + [f"30000;0,4;7;{2**60}"]
    read = values(tmp_path, "time;x;late;count\n" + "\n".join(rows))
    assert (read["x"][-2:], read["late"][-2:]) == ([0, 0.4], [None, 7])
    assert read["count"][1] == 2**60 + 1


def test_missing_is_never_zero(tmp_path):
    cells = ["1", "", "NaN", "#N/A", "---", "n/a", "2"]
    content = "time,x\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(cells))
    assert values(tmp_path, content)["x"] == [1, *[None] * 5, 2]


@pytest.mark.parametrize(
    ("header", "first", "second", "started"),
    [
        ("stamp", "2026-03-14 23:59:59.5", "2026-03-15 00:00:01", True),
        ("stamp", "2026-03-15T00:59:59.5+01:00", "2026-03-15T01:00:01+01:00", True),
        ("stamp", "14.03.2026 23:59:59.5", "15.03.2026 00:00:01", True),
        ("stamp", "3/14/2026 11:59:59.5 PM", "3/15/2026 12:00:01.0 AM", True),
        ("Date,Time", "14/03/2026,23:59:59.5", "15/03/2026,00:00:01", True),
        ("timestamp", "1773532799.5", "1773532801", True),
        ("timestamp", "1773532799500", "1773532801000", True),
        ("Time", "23:59:59.5", "00:00:01", False),
        ("time_ms", "0", "1500", False),
        ("time/min", "0", "0.025", False),
    ],
)
def test_time_becomes_seconds(tmp_path, header, first, second, started):
    content = f"{header},x\n{first},1\n{second},2\n"
    assert values(tmp_path, content) == {"time_s": [0, 1.5], "x": [1, 2]}
    expected = datetime(2026, 3, 14, 23, 59, 59, 500_000) if started else None
    assert stage(tmp_path, content).cycles[0].started_at == expected


def test_a_clock_reset_is_reported_and_not_sorted_away(tmp_path):
    content = "time,x\n0,1\n1,2\n0,3\n1,4\n"
    assert values(tmp_path, content)["x"] == [1, 2, 3, 4]
    assert "steps back 1 time, first at row 4" in stage(tmp_path, content).cycles[0].notes[0]


def test_without_a_header_the_first_row_is_data(tmp_path):
    assert values(tmp_path, "5,6\n7,8\n") == {
        "time_s": [0, 1],
        "column 1": [5, 7],
        "column 2": [6, 8],
    }


def test_roles_are_suggested(tmp_path):
    columns = {
        "EngineSpeed [rpm]": ("input", [800, 900, 1000, 1100]),
        "Fan speed [rpm]": ("measured", [800, 900, 1000, 1100]),
        "T [°C]": ("measured", [20, 21, 22, 23]),
        "Injection time [ms]": ("measured", [2, 3, 2.5, 2]),
        "Total pressure [bar]": ("measured", [2, 3, 2.5, 2]),
        "Thermocouple No 3": ("measured", [90, 91, 90, 92]),
        "T_ambient": ("ambient", [20, 20, 21, 20]),
        "Step_Index": ("counter", [1, 2, 1, 2]),
        "xyz": ("counter", [7, 8, 9, 10]),
        "Run hours": ("counter", [100.1, 100.1, 100.2, 100.2]),
        "State": ("ignored", ["a", "b", "a", "b"]),
    }
    table = pa.table({"time": [0, 1, 2, 3]} | {name: own for name, (_, own) in columns.items()})
    pq.write_table(table, tmp_path / "cycle.parquet")
    staged = stage_file(tmp_path / "cycle.parquet", ReadOptions(), tmp_path)
    roles = {own.column.header: own.role for own in staged.channels.values()}
    assert roles == {name: role for name, (role, _) in columns.items()}


def test_a_cycle_that_starts_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match="cycle 1 starts a second time at row 4"):
        stage(tmp_path, "n,x\n1,5\n2,6\n1,7\n", cycle_column="n")


@given(
    rows=st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False) | st.none(),
            st.sampled_from(["idle", "a,b", "x\ny"]),
        ),
        min_size=1,
        max_size=150,
    ),
    separator=st.sampled_from(",;\t"),
    cycle_rows=st.integers(1, 60),
)
def test_what_is_written_is_read_whatever_the_block_size(
    tmp_path_factory, rows, separator, cycle_rows
):
    folder = tmp_path_factory.mktemp("text")
    lines = [["n", "time", "x", "state"]] + [
        [at // cycle_rows, at, "" if x is None else repr(x), f'"{state}"']
        for at, (x, state) in enumerate(rows)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", 300)
        staged = stage(
            folder,
            "".join(separator.join(map(str, line)) + "\n" for line in lines),
            cycle_column="n",
        )
    read = [
        row
        for cycle in staged.cycles
        for row in SampleFile(folder / cycle.file).table().to_pylist()
    ]
    assert [(row["x"], row["state"]) for row in read] == rows
    assert len(staged.cycles) == -(-len(rows) // cycle_rows)
