"""Flashing, with a stand-in for openFPGALoader and a simulated SoC for the board."""

import pkgutil
import subprocess
import sys
from dataclasses import replace

import pytest
from serial.tools import list_ports

from hashsoc.boards import support
from hashsoc.boards.support import build, flash, ports
from hashsoc.boards.support.usb import DAPLINK, FT231X, FT2232H, FT4232H
from hashsoc.host import Device, connect
from hashsoc.host.description import DeviceInfo
from hashsoc.soc.program import Program
from hashsoc.soc.sim.simulator import serve
from tests.boards.stand_ins import Programs, usb_port
from tests.support import ENGINES, ROOT

NO_FTDI = "unable to open ftdi device: -3 (device not found)"


@pytest.fixture(scope="module")
def soc():
    with serve(ENGINES) as server:
        with connect(server.port) as device:
            build_id = device.info.build_id
        yield server.port, build_id


@pytest.fixture(autouse=True)
def short_load(monkeypatch):
    monkeypatch.setattr(flash, "LOAD_SECONDS", 0.001)


@pytest.fixture(autouse=True)
def loader(tmp_path, monkeypatch):
    """`loader.finds` says what JTAG shows, and takes cases of the shell's to try before that."""
    programs = Programs(tmp_path, monkeypatch)

    def finds(model, idcode="0x41113043", cases=""):
        chain = rf"index 0:\n\tidcode {idcode}\n\tmanufacturer any\n\tmodel  {model}\n\tirlength 8"
        detect = f"*--detect) printf '{chain if model else ''}';;"
        programs.add("openFPGALoader", f'case "$*" in {cases} {detect} esac')

    programs.finds = finds
    finds("LFE5U-85")
    return programs


@pytest.fixture
def bitstream(tmp_path):
    """Starts as one for an XC7A35T does."""
    path = tmp_path / "given.bit"
    path.write_bytes(bytes.fromhex("ffffffff aa995566 20000000 30018001 0362d093"))
    return path


@pytest.fixture
def ecp5_bitstream(bitstream):
    bitstream.write_bytes(b"\xff\xff\xbd\xb3")
    return bitstream


@pytest.fixture
def builds(monkeypatch, soc, ecp5_bitstream):
    asked = []

    def stand_in(board, *, notify, **options):
        asked.append(options)
        return build.BuildReport(board, "", [], ecp5_bitstream, ip=options["ip"], build_id=soc[1])

    monkeypatch.setattr(build, "build", stand_in)
    return asked


def test_it_builds_for_the_part_on_jtag_and_waits_for_the_port(
    command, loader, builds, soc, ecp5_bitstream, monkeypatch
):
    loader.finds("LFE5U-45")
    looks = iter([[], [], [usb_port("/nonexistent", FT231X)], [usb_port(soc[0], FT231X)]])
    monkeypatch.setattr(list_ports, "comports", lambda: next(looks))
    status, output, _ = command("flash", "ulx3s", "--engine", "sha256:x1")
    assert status == 0
    unset = dict.fromkeys(("profile", "ip", "program")) | {"rebuild": False}
    assert builds == [{"variant": "45F", "engines": ["sha256:x1"], **unset}]
    assert loader.calls == [
        "openFPGALoader -b ulx3s --detect",
        f"openFPGALoader -b ulx3s {ecp5_bitstream}",
    ]
    assert output.count("OK") == len(ENGINES) and output.endswith(f"\n-d {soc[0]}\n")


def test_a_program_is_loaded_and_not_asked_for_a_self_test(command, loader, builds, usb):
    usb.append(usb_port("/nonexistent", FT231X))
    hello = ROOT / "examples/hello/hello.c"
    status, output, _ = command("flash", "ulx3s", "--program", hello, "--cflags", "-Os -DN=1")
    assert (status, builds[0]["program"]) == (0, Program([hello], ["-Os", "-DN=1"], []))
    assert len(loader.calls) == 2 and output.endswith("terminal on /nonexistent at 3000000 baud\n")


def test_it_names_the_baud_rate_and_the_address(command, loader, builds, soc, usb):
    loader.finds("LFE5UM-25")
    usb.append(usb_port(soc[0], DAPLINK))
    status, output, _ = command("flash", "colorlight-i5", "--ip", "10.1.2.3", "--persist")
    assert (status, builds[0]["variant"]) == (0, "25F")
    assert "-b colorlight-i5 --write-flash --verify /" in loader.calls[-1]
    assert output.splitlines()[-2:] == [f"-d {soc[0]}@115200", "-d udp://10.1.2.3"]
    assert command("selftest", "--board", "colorlight-i5")[0] == 0


@pytest.mark.parametrize(("asked", "built"), [("25F", "25F"), ("12F", "12F"), (None, "12F")])
def test_the_variant_asked_for_wins_if_jtag_cannot_tell(
    command, loader, builds, soc, usb, asked, built
):
    loader.finds("LFE5UM-25")
    usb.append(usb_port(soc[0], FT231X))
    status, _, _ = command("flash", "ulx3s", *["--variant", asked] * bool(asked))
    assert (status, builds[0]["variant"]) == (0, built)


def test_the_newer_ecpix5_has_another_cable_and_more_ports(command, loader, builds, soc, usb):
    loader.finds("LFE5UM5G-85", cases=f"'-b ecpix5'*) echo '{NO_FTDI}'; exit 1;;")
    names = ["/nonexistent0", "/nonexistent1", soc[0]]
    usb += [usb_port(name, FT4232H, f"1-1:1.{i}") for i, name in enumerate(names)]
    assert sorted(ports.attached_boards()) == sorted(names[1:])
    status, output, _ = command("flash", "ecpix5")
    assert status == 0 and f"-d {soc[0]}\n" in output
    assert loader.calls[-1].startswith("openFPGALoader -c ft4232 /")


def test_one_of_several_boards_is_picked_by_its_port(command, loader, bitstream, soc, usb):
    loader.finds("xc7a35", "0x362d093")
    usb += [usb_port("/other", FT2232H, "1-1:1.1", "A"), usb_port(soc[0], FT2232H, "1-2:1.1", "B")]
    status, _, message = command("flash", "arty", "--bitstream", bitstream)
    assert (status, loader.calls) == (2, []) and "say which with -d" in message
    assert command("flash", "arty", "--bitstream", bitstream, "-d", soc[0])[0] == 0
    assert loader.calls[-1] == f"openFPGALoader -b arty_a7_35t --ftdi-serial B {bitstream}"


def test_a_failed_self_test_is_status_1(command, builds, soc, monkeypatch):
    def failing(device, load):
        assert load == flash.LOAD_SECONDS > 0
        status = device.status()
        return replace(status, engines=(replace(status.engines[0], enabled=False),))

    monkeypatch.setattr(Device, "selftest", failing)
    status, output, message = command("flash", "ulx3s", "-d", soc[0])
    assert status == 1 and "FAILED" in output and "--clock ENGINE=MHZ" in message


def test_an_older_bitstream_gets_the_self_test_without_load(soc, ecp5_bitstream, monkeypatch):
    parse, notes = DeviceInfo.parse, []
    monkeypatch.setattr(DeviceInfo, "parse", lambda text: replace(parse(text), max_load_rounds=0))
    flashed = flash.flash("ulx3s", bitstream=ecp5_bitstream, port=soc[0], notify=notes.append)
    assert all(engine.healthy for engine in flashed.engines)
    assert "too old for the load test" in notes[-1]


def test_a_board_that_still_runs_another_build_is_an_error(
    command, soc, ecp5_bitstream, monkeypatch
):
    report = build.BuildReport("ulx3s", "85F", [], ecp5_bitstream, build_id="new")
    monkeypatch.setattr(build, "build", lambda *_, **__: report)
    status, output, message = command("flash", "ulx3s", "-d", soc[0])
    assert (status, output) == (3, "") and f"runs build {soc[1]}, and not new" in message


@pytest.mark.parametrize(
    ("printed", "code", "fix"),
    [
        (NO_FTDI, 1, "no ulx3s is attached"),
        ("JTAG init failed with: No device found", 1, "no ulx3s is attached"),
        ("unable to open ftdi device: -4 (usb_open() failed)", 1, "99-openfpgaloader.rules"),
        ("Couldn't open device. Check permissions for /dev/hidraw2", 1, "plugdev"),
        ("unable to open ftdi device: -5 (unable to claim usb device.)", 1, "busy"),
        ("Error: no device found", 1, "is it powered?"),
        ("mismatch between target's idcode and bitstream idcode", 1, "another FPGA"),
        ("Error: block protection is set", 0, "`openFPGALoader -b ulx3s --unprotect-flash`"),
        ("Verification failed at 4096", 0, "does not hold what was written"),
        ("Error: something new", 1, "openFPGALoader failed: Error: something new"),
        ("Done", 0, "no serial port of the ulx3s (FT231X)"),
    ],
)
def test_a_failure_becomes_its_fix(
    command, loader, ecp5_bitstream, monkeypatch, printed, code, fix
):
    monkeypatch.setattr(flash, "START_SECONDS", 0)
    loader.finds(None, cases=f'*.bit) echo "{printed}" >&2; exit {code};;')
    status, output, message = command("flash", "ulx3s", "--bitstream", ecp5_bitstream)
    assert (status, output) == (3, "") and fix in message


@pytest.mark.parametrize(
    ("model", "arguments", "cause"),
    [
        ("LFE5UM-25", ["ulx3s", "--variant", "85f"], "has the 12F or 25F, not the 85F"),
        ("xc7a200", ["ecpix5"], "the FPGA is an xc7a200, but the ecpix5 has the 85F or 45F"),
        ("xc7a100", ["arty"], "the bitstream is for another FPGA"),
    ],
)
def test_the_wrong_part_is_not_loaded(command, loader, bitstream, model, arguments, cause):
    loader.finds(model, "0x3631093")
    status, _, message = command("flash", *arguments, "--bitstream", bitstream)
    assert status == 3 and cause in message
    assert all(call.endswith("--detect") for call in loader.calls)


@pytest.mark.parametrize(
    ("arguments", "expected", "cause"),
    [
        (["nexys"], 2, "unknown board"),
        (["ulx3s", "--ip", "10.0.0.2"], 2, "no Ethernet"),
        (["ulx3s", "-d", "/a", "-d", "/b"], 2, "one board at a time"),
        (["ulx3s", "-d", "sim"], 2, "not a serial port"),
        (["ulx3s", "--bitstream", __file__, "--profile", "bmw"], 2, "not for --bitstream"),
        (["ulx3s", "--bitstream", "/nonexistent.bit"], 1, "No such file"),
        (["arty"], 3, "openXC7"),
    ],
)
def test_what_cannot_work_is_refused_before_the_usb_is_touched(
    command, loader, monkeypatch, arguments, expected, cause
):
    monkeypatch.setattr(build, "artix7_toolchain", lambda: None)
    status, _, message = command("flash", *arguments)
    assert (status, loader.calls) == (expected, []) and cause in message


def test_flashing_and_the_doctor_need_no_litex():
    names = {module.name for module in pkgutil.iter_modules(support.__path__)}
    shared = [f"{support.__name__}.{name}" for name in names - set(support.NEED_LITEX)]
    modules = ", ".join(["hashsoc.host.cli.doctor", *shared])
    script = f"import sys, {modules}; assert not {{'litex', 'migen'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
