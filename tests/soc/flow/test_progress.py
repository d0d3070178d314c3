"""What a user sees while nextpnr runs."""

from hashsoc.soc.flow.ecp5.progress import Progress


def row(left):
    return f"Info:       1000 |      141        858 |  141   858 | {left:9}|       1.60       1.60|"


def test_each_stage_and_tenth_is_said_once():
    said, lines = [], []
    progress = Progress(said.append)
    for line in (
        "Info: Packing IOs..",
        "Info: Running Static placer...",
        "Info: iter=10",
        "Info: Running simulated annealing placer for refinement.",
        "Info: Routing 20000 arcs.",
        *map(row, (20100, 19000, 14000, 16500, 13900, 0)),
    ):
        lines.append(line)
        progress("\n".join(lines))
    tenths = [f"routing: {percent}% of 20,000 arcs" for percent in (0, 30, 100)]
    assert said == ["placing", "refining the placement", *tenths]
