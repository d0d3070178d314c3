"""What a user sees while nextpnr routes."""

from hashsoc.soc.flow.ecp5.progress import Progress


def row(left):
    return f"Info:       1000 |      141        858 |  141   858 | {left:9}|       1.60       1.60|"


def test_each_tenth_is_said_once(tmp_path):
    said, lines, log = [], [], tmp_path / "log"
    progress = Progress(said.append)
    for line in (
        "Info: Routing globals...",
        "Info: Routing 20000 arcs.",
        *map(row, (20100, 19000, 14000, 16500, 13900, 0)),
    ):
        lines.append(line)
        log.write_text("\n".join(lines))
        assert not progress(log)
    assert said == [f"routing: {percent}% of 20,000 arcs" for percent in (0, 30, 100)]
