"""The table and the plot of tree speed-ups."""

import csv

import pytest

from hashsoc.bench.tree_measure import Point, load, save

POINTS = [Point(1, 1, 1024, 640), Point(1, 1, 2048, 1280), Point(8, 1, 1024, 360)]


def test_the_table_survives_saving_and_gives_both_speedups(tmp_path):
    save(POINTS, tmp_path / "table.csv")
    assert load(tmp_path / "table.csv") == POINTS
    *_, row = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    # 16 blocks take 18 block times in a row, and 10 as a tree of four levels on eight cores.
    assert (row["speedup"], row["model_speedup"]) == ("0.500", "1.800")


def test_every_point_is_drawn():
    pytest.importorskip("matplotlib")
    from hashsoc.bench.tree_speedup import draw

    speedup, _ = draw(POINTS).axes
    dots = [
        tuple(xy) for line in speedup.lines if line.get_marker() == "o" for xy in line.get_xydata()
    ]
    assert dots == [(point.size, point.speedup) for point in POINTS]


def test_saving_replaces_an_earlier_table_and_no_other_file(tmp_path):
    path = tmp_path / "table.csv"
    save(POINTS, path)
    save(POINTS[:1], path)
    assert load(path) == POINTS[:1]
    path.write_text("My notes.\n")
    with pytest.raises(FileExistsError, match="is not a table of tree speed-ups"):
        save(POINTS, path)
    assert path.read_text() == "My notes.\n"


@pytest.mark.parametrize("option", ["results", "picture"])
def test_another_file_is_refused_before_measuring(tmp_path, monkeypatch, option):
    pytest.importorskip("matplotlib")
    from hashsoc.bench import tree_speedup

    monkeypatch.setattr(tree_speedup, "measure", lambda: pytest.fail("it measured"))
    paths = {"results": tmp_path / "table.csv", "picture": tmp_path / "plot.png"}
    paths[option].write_text("My notes.\n")
    with pytest.raises(SystemExit, match=f"{paths[option].name}: it exists and is not"):
        tree_speedup.main(**paths)
    assert paths[option].read_text() == "My notes.\n"
