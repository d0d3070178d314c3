"""Tells how far nextpnr's router has come, from its log."""

import re
from pathlib import Path

from hashsoc.soc.flow.tools import Notify

STEP_PERCENT = 10


class Progress:
    """Reports each tenth of the routing. As `stalled` for `yowasp.run`, it never ends the tool."""

    def __init__(self, notify: Notify) -> None:
        self.notify, self.said = notify, -1

    def __call__(self, path: Path) -> bool:
        log = path.read_text(errors="replace")
        if total := re.search(r"Routing (\d+) arcs", log):
            left = re.findall(r"^Info: +\d+ \|.*\|.*\| +(\d+)\|", log[total.end() :], re.M)
            routed = 100 - 100 * min(map(int, left), default=int(total[1])) // int(total[1])
            if (percent := max(routed, 0) // STEP_PERCENT * STEP_PERCENT) > self.said:
                self.said = percent
                self.notify(f"routing: {percent}% of {int(total[1]):,} arcs")
        return False
