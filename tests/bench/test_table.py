"""Results tables as spreadsheets save them, and what a sweep leaves of a user's file."""

import os

import pytest

from hashsoc.bench import boards, results
from hashsoc.bench.results import Figures, Stage
from hashsoc.host.errors import UsageError

HEADER = "engine,stage,luts,ffs,fmax_mhz,mbit_s,latency_cycles\n"
ROW = "sha256:x1,routed,2000,1000,130.25,1024.5,70\n"
TABLE = HEADER + ROW
GERMAN = TABLE.replace(",", ";").replace(".", ",")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.csv"


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", ",,\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("2000", "2000.0"),
        TABLE.replace("130.25", '"130,25"'),
        TABLE.replace("mbit_s", "Mbit/s"),
        TABLE.upper(),
        GERMAN,
        f"\ufeffsep=;\n{GERMAN}",
        f"My engine\n\n{HEADER},,,,,,\n\n{ROW}",
        HEADER + ROW.replace("2000", "1") + ROW,
    ],
)
def test_saved_forms(path, text):
    path.write_bytes(text.encode())
    expected = Figures("sha256:x1", Stage.ROUTED, 2000, 1000, 130.25, 1024.5, 70)
    assert results.figures(path) == {"sha256:x1": expected}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("engine", "core"), "no heading engine"),
        (TABLE.replace("luts", "area"), "no column named luts"),
        (TABLE.replace("fmax_mhz", "MHz"), "no column named fmax_mhz, but has 'MHz'"),
        (TABLE.replace("ffs", "luts"), "2 columns named luts"),
        (TABLE.replace("2000", '"2,000"'), "line 2.*luts is '2,000'"),
        (GERMAN.replace("2000", "2.000"), "luts is '2.000'"),
        (GERMAN.replace("1024,5", "1.024"), "thousands"),
        (TABLE.replace("1024.5", '"1,024"'), "thousands"),
        (TABLE.replace("130.25", "130,25"), "line 2: 8 cells"),
        (TABLE.replace("routed", "done"), "stage is 'done'"),
        (TABLE.replace("sha256:x1", ""), "line 2: engine is empty"),
        (TABLE.replace("70", '"70') + ROW, "line 2: a cell is badly quoted"),
        ("shopping\nengine\n", "not a table"),
        (TABLE.encode("utf-16"), "not UTF-8"),
    ],
)
@pytest.mark.parametrize("use", [results.figures, results.prepare])
def test_a_refusal_names_the_cause_and_leaves_the_file(path, text, cause, use):
    data = text if isinstance(text, bytes) else text.encode()
    path.write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        use(path)
    assert path.read_bytes() == data


def test_a_sweep_does_not_measure_again_for_a_renamed_column(path):
    path.write_text(results.RESULTS.read_text().replace("design", "hash", 1))
    with pytest.raises(UsageError, match="no column named design, but has 'hash'"):
        results.prepare(path)


def test_an_update_changes_only_its_cells(path):
    header = ";".join(results.COLUMNS).upper() + ";Note;Note\r\n"
    rest = ";" * (len(results.COLUMNS) - 4)
    text = (
        f'\ufeffA "title"\r\n{header}sha256:x1;placed;1;1;2,5{rest}first;\r\n;;;;{rest}between;\r\n'
        f'sha256:x1;placed;1;1;3,5{rest}" a;\nb ";=1+1\r\nJH:X1;Placed;1;1;4,5{rest};007\r\n'
    )
    path.write_bytes(text.encode())
    for _ in range(2):
        results.prepare(path)
        results.update(path, [{"engine": "sha256:x1", "fmax_mhz": "9.75"}])
        assert path.read_bytes() == text.replace("3,5", "9,75").encode()


def test_a_link_and_a_mode_are_kept(path, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(path)
    results.prepare(link)
    path.chmod(0o640)
    results.update(link, [{"engine": "jh:x1"}])
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o640)
    assert list(results.read(path)) == ["jh:x1"]
    assert set(tmp_path.iterdir()) == {link, path}


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_only_a_regular_file_is_written(path, make):
    make(path)
    with pytest.raises(UsageError, match="not a regular file"):
        results.prepare(path)


def test_the_record_of_builds_keeps_a_users_column_and_refuses_another_file(path, capsys):
    path.write_text("Board;Variant;Profile;Seed;note\nULX3S;12f;default;1;mine\n")
    boards.record({"board": "ulx3s", "variant": "12F", "profile": "default", "seed": 2}, path)
    (row,) = path.read_text().splitlines()[1:]
    assert row.startswith("ulx3s;12F;default;2;mine;")
    path.write_text(TABLE)
    with pytest.raises(SystemExit):
        boards.main(["ulx3s", "-o", str(path)])
    assert "no heading board" in capsys.readouterr().err
    assert path.read_text() == TABLE
