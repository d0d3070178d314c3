"""From a board on a USB cable to a device that has run its self-test."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hashsoc.boards.support import build
from hashsoc.boards.support.board import Board, find_board
from hashsoc.boards.support.design import choose_design
from hashsoc.boards.support.loader import Cable
from hashsoc.boards.support.parts import variants_of
from hashsoc.boards.support.ports import find_ports
from hashsoc.host.connection import connect
from hashsoc.host.description import EngineStatus
from hashsoc.host.device import Device
from hashsoc.host.errors import DeviceError, UsageError
from hashsoc.host.link.transport import DEFAULT_BAUD
from hashsoc.soc.flow import tools

START_SECONDS = 10
"""For the port to come back, which vanishes while loading where it shares a chip with JTAG."""
BOOT_SECONDS = 60
"""From the flash, a large Artix-7 takes half a minute."""


@dataclass(frozen=True)
class Flashed:
    device: str
    """What to give to `-d`."""
    ip: str | None
    """None without Ethernet, or for a bitstream that was built elsewhere."""
    engines: tuple[EngineStatus, ...]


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
) -> Flashed:
    """Builds, unless given a `bitstream`. `port` picks one of several boards."""
    if bitstream and (profile or engines or ip):
        raise UsageError("--profile, --engine and --ip are for building, so not for --bitstream")
    if port and (port.partition(":")[0] == "sim" or "://" in port):
        raise UsageError(f"{port!r} is no serial port; a board is flashed and tested over USB")
    design = choose_design(board, variant, profile, engines, ip)
    target = design.board
    if not bitstream:
        tools.require_unix()
        tools.require_litex()
        if design.part.artix7 and not build.artix7_toolchain():
            raise tools.ToolError(f"{build.NO_ARTIX7_TOOLS}; or give --bitstream")

    cable = Cable.find(target, _serial_number(target, port))
    variant = _variant(cable, design.variant, bool(variant), notify)
    report = None
    if not bitstream:
        report = build.build(
            board, variant=variant, profile=profile, engines=engines, ip=ip, notify=notify
        )
        bitstream = report.bitstream
    assert bitstream
    notify(f"{'writing the flash of' if persist else 'loading'} the {target.name} {variant}")
    cable.load(bitstream, variant, persist)

    name, device = _await(target, port, BOOT_SECONDS if persist else START_SECONDS)
    with device:
        if report and device.info.build_id != report.build_id:
            raise DeviceError(
                f"{name} runs build {device.info.build_id}, and not {report.build_id}: "
                "the bitstream did not take, or went to another board"
            )
        return Flashed(name, report.ip if report else None, device.selftest().engines)


def locate(board: str) -> str:
    """What to give to `-d` for the one attached board of this kind."""
    target = find_board(board)
    _refuse_several(target)
    name, device = _await(target, None, 0)
    device.close()
    return name


def _refuse_several(board: Board) -> None:
    ports = find_ports(board.bridges)
    if len({(port.socket, port.serial_number) for port in ports}) > 1:
        names = ", ".join(port.name for port in ports)
        raise UsageError(f"any of {names} may be the {board.name}; say which with -d")


def _serial_number(board: Board, name: str | None) -> str | None:
    """Of the JTAG cable that goes with this port, where that can be told."""
    if not name:
        _refuse_several(board)
        return None
    for port in find_ports(board.bridges):
        if port.bridge.selectable and port.name == os.path.realpath(name.partition("@")[0]):
            return port.serial_number
    return None


def _variant(cable: Cable, expected: str, asked: bool, notify: Callable[[str], None]) -> str:
    if not cable.model:
        notify(f"JTAG does not name the FPGA, so it is taken to be the {expected}")
        return expected
    board = cable.board
    found = next((name for name in board.variants if name in variants_of(cable.model)), None)
    if not found:
        kinds = " or ".join(board.variants)
        raise DeviceError(f"the FPGA is an {cable.model}, but the {board.name} has the {kinds}")
    if asked and found != expected:
        raise DeviceError(f"this {board.name} has the {found}, not the {expected}; drop --variant")
    return found


def _await(board: Board, port: str | None, seconds: float) -> tuple[str, Device]:
    """The first of the board's ports that answers. A new one is briefly closed to all but root."""
    chips = " or ".join(bridge.name for bridge in board.bridges)
    deadline = time.monotonic() + seconds
    problem = DeviceError(
        f"no serial port of the {board.name} ({chips}) is there; is it plugged in?"
    )
    while True:
        for name in [port] if port else [found.name for found in find_ports(board.bridges)]:
            plain = "@" in name or board.baud == DEFAULT_BAUD
            spelt = name if plain else f"{name}@{board.baud}"
            try:
                return spelt, connect(spelt)
            except DeviceError as error:
                problem = error
        if time.monotonic() >= deadline:
            raise problem
        time.sleep(0.2)
