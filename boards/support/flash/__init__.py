"""Loads a bitstream into a board over USB, finds its serial port and runs the self-test."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.boards.support import build
from hashsoc.boards.support.board import Board, find_board
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.flash.loader import Cable
from hashsoc.boards.support.parts import variants_of
from hashsoc.boards.support.ports import find_ports
from hashsoc.host.connection import connect
from hashsoc.host.description import EngineStatus
from hashsoc.host.device import Device
from hashsoc.host.device.load import LOWER_THE_CLOCKS
from hashsoc.host.errors import DeviceError, UsageError
from hashsoc.host.link.serial_port import DEFAULT_BAUD
from hashsoc.soc.flow import tools
from hashsoc.soc.program import Program

START_SECONDS = 10
"""The wait for the serial port. It disappears during loading if it shares a chip with JTAG."""
BOOT_SECONDS = 60
"""The wait after writing the flash. A large Artix-7 takes 30 seconds to start from it."""
LOAD_SECONDS = 3


@dataclass(frozen=True)
class Flashed:
    device: str
    """The device name, as `-d` takes it."""
    ip: str | None
    """None without Ethernet, or for a bitstream that was built elsewhere."""
    engines: tuple[EngineStatus, ...]
    """Empty for a board that runs a user's program."""


def flash(
    board: str,
    *,
    variant: str | None = None,
    profile: str | None = None,
    engines: Sequence[str] = (),
    ip: str | None = None,
    bitstream: Path | None = None,
    persist: bool = False,
    port: str | None = None,
    notify: Callable[[str], None] = lambda _: None,
    program: Program | None = None,
    rebuild: bool = False,
) -> Flashed:
    """Builds a bitstream unless one is given, loads it, and runs the self-test.

    JTAG tells the variant; a board of another than `variant` is refused. `port` selects one of
    several attached boards. A `program` runs the self-test by itself.
    """
    if bitstream and (profile or engines or ip or program or rebuild):
        raise UsageError(
            "--profile, --engine, --ip, --program and --rebuild are for building, "
            "so not for --bitstream"
        )
    design = choose_design(board, variant, profile, engines, ip)
    if port and (port.partition(":")[0] == "sim" or "://" in port):
        raise UsageError(f"{port!r} is not a serial port; a board is flashed and tested over USB")
    target = design.board
    if not bitstream and design.part.artix7 and not build.artix7_toolchain():
        raise tools.ToolError(f"{build.NO_ARTIX7_TOOLS}; or give --bitstream")

    cable = Cable.find(target, _serial_number(target, port))
    variant = _variant(cable, design.variant, bool(variant), notify)
    report = None
    if not bitstream:
        report = build.build(
            board,
            variant=variant,
            profile=profile,
            engines=engines,
            ip=ip,
            notify=notify,
            program=program,
            rebuild=rebuild,
        )
        bitstream = report.bitstream
        if report.stack_bytes:
            notify(f"the program's stack has {report.stack_bytes:,} bytes")
    assert bitstream
    notify(f"{'writing the flash of' if persist else 'loading'} the {target.name} {variant}")
    cable.load(bitstream, variant, persist)
    if program:
        return Flashed(f"{_terminal_port(target, port)}@{target.baud}", None, ())

    try:
        name, device = _wait_for_device(target, port, BOOT_SECONDS if persist else START_SECONDS)
    except DeviceError as error:  # The self-test at power-on loads the supply too.
        raise DeviceError(f"{error} (if the port is right, {LOWER_THE_CLOCKS})") from error
    with device:
        if report and device.info.build_id != report.build_id:
            raise DeviceError(
                f"{name} runs build {device.info.build_id}, and not {report.build_id}: "
                "the FPGA did not load the bitstream, or another board did"
            )
        seconds = LOAD_SECONDS if device.info.max_load_rounds else 0
        if not seconds:
            notify("this bitstream is too old for the load test, so the supply is not tested")
        return Flashed(name, report.ip if report else None, device.selftest(seconds).engines)


def locate(board: str) -> str:
    """Returns the device name of the one attached board of this kind."""
    target = find_board(board)
    _refuse_several(target)
    name, device = _wait_for_device(target, None, 0)
    device.close()
    return name


def _refuse_several(board: Board) -> None:
    ports = find_ports(board.bridges)
    if len({(port.socket, port.serial_number) for port in ports}) > 1:
        names = ", ".join(port.name for port in ports)
        raise UsageError(f"any of {names} may be the {board.name}; say which with -d")


def _serial_number(board: Board, name: str | None) -> str | None:
    """Returns the serial number of the JTAG cable that belongs to this port, if it is known."""
    if not name:
        _refuse_several(board)
        return None
    for port in find_ports(board.bridges):
        if port.bridge.selectable and port.name == os.path.realpath(name.partition("@")[0]):
            return port.serial_number
    return None


def _variant(cable: Cable, expected: str, asked: bool, notify: Callable[[str], None]) -> str:
    if not cable.model:
        notify(f"JTAG does not name the FPGA, so the {expected} is assumed")
        return expected
    board = cable.board
    possible = sorted(variants_of(cable.model).intersection(board.variants))
    if not possible:
        kinds = " or ".join(board.variants)
        raise DeviceError(f"the FPGA is an {cable.model}, but the {board.name} has the {kinds}")
    if asked and expected in possible:
        return expected
    found = " or ".join(possible)
    if asked:
        raise DeviceError(f"this {board.name} has the {found}, not the {expected}; drop --variant")
    if len(possible) > 1:
        notify(f"this is the {found}; without --variant, the {possible[0]} is assumed")
    return possible[0]


def _terminal_port(board: Board, port: str | None) -> str:
    """Returns the serial port of a board that runs a program. That does not answer a host."""
    deadline = time.monotonic() + START_SECONDS
    while not (names := [port] if port else [found.name for found in find_ports(board.bridges)]):
        if time.monotonic() >= deadline:
            raise DeviceError(f"the program is loaded, but the {board.name} shows no serial port")
        time.sleep(0.2)
    return names[0].partition("@")[0]


def _wait_for_device(board: Board, port: str | None, seconds: float) -> tuple[str, Device]:
    """Connects to the first of the board's ports that answers, and retries for `seconds`.

    Errors are retried too, because only root may open a port that has just appeared.
    """
    chips = " or ".join(bridge.name for bridge in board.bridges)
    deadline = time.monotonic() + seconds
    problem = DeviceError(
        f"no serial port of the {board.name} ({chips}) was found; is it plugged in?"
    )
    while True:
        for name in [port] if port else [found.name for found in find_ports(board.bridges)]:
            plain = "@" in name or board.baud == DEFAULT_BAUD
            device_name = name if plain else f"{name}@{board.baud}"
            try:
                return device_name, connect(device_name)
            except DeviceError as error:
                problem = error
        if time.monotonic() >= deadline:
            raise problem
        time.sleep(0.2)
