"""`hashsoc doctor`: checks that this computer has what hashsoc needs."""

from dataclasses import asdict

from hashsoc.host.cli import terminal
from hashsoc.host.cli.commands import Status
from hashsoc.host.cli.commands.options import JsonOption


def doctor(as_json: JsonOption = False) -> Status:
    """Check tools, versions and port permissions, and say how to fix each problem."""
    from hashsoc.boards.support.ports import attached_boards
    from hashsoc.host.cli.doctor import examine

    findings = list(examine())
    if as_json:
        terminal.write_json([asdict(finding) for finding in findings])
    else:
        terminal.write_table(
            ("what", "for", "state", "version, or the fix"),
            (
                (f.name, f.needed_for, "absent" if f.optional else "FIX", f.fix)
                if f.fix
                else (f.name, f.needed_for, "OK", f.found)
                for f in findings
            ),
        )
    if not attached_boards():
        terminal.say("no board's serial port is attached")
    return Status.DEVICE if any(f.fix and not f.optional for f in findings) else Status.OK
