"""`hashsoc selftest`: the known answers that the firmware carries."""

from hashsoc.host import terminal
from hashsoc.host.commands import Status
from hashsoc.host.commands.options import ClockOption, DeviceOption, JsonOption, Target, TraceOption


def selftest(
    as_json: JsonOption = False,
    device: DeviceOption = None,
    trace: TraceOption = None,
    clock: ClockOption = None,
) -> Status:
    """Run the on-chip tests on every lane of every engine."""
    with Target(device, trace, clock).connect() as connected:
        engines = connected.selftest().engines
    ok = all(engine.enabled for engine in engines)
    if as_json:
        results = [
            {"engine": e.name, "ok": e.enabled, "passed": e.passed, "failed": e.failed}
            for e in engines
        ]
        terminal.write_json({"ok": ok, "engines": results})
    else:
        terminal.write_table(
            ("engine", "passed", "failed", "result"),
            (
                (e.name, e.passed, e.failed, "OK" if e.enabled else "FAILED, disabled")
                for e in engines
            ),
        )
    return Status.OK if ok else Status.FAILED
