"""Tells how far nextpnr has come, from its log."""

import re

from hashsoc.soc.flow.tools import Notify

STEP_PERCENT = 10


class Progress:
    """Each call takes the log so far, and reports any new stage or tenth of the routing."""

    def __init__(self, notify: Notify) -> None:
        self.notify, self.said = notify, set[str]()

    def __call__(self, log: str) -> None:
        stage = _stage(log)
        if stage and stage not in self.said:
            self.said.add(stage)
            self.notify(stage)


def _stage(log: str) -> str | None:
    if total := re.search(r"Routing (\d+) arcs", log):
        left = re.findall(r"^Info: +\d+ \|.*\|.*\| +(\d+)\|", log[total.end() :], re.M)
        routed = 100 - 100 * min(map(int, left), default=int(total[1])) // int(total[1])
        percent = max(routed, 0) // STEP_PERCENT * STEP_PERCENT
        return f"routing: {percent}% of {int(total[1]):,} arcs"
    if "placer for refinement" in log:
        return "refining the placement"
    return "placing" if re.search(r"Running .* placer", log) else None
