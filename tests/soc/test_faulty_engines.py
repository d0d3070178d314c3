"""The self-test can fail."""

import hashlib
import re

import pytest

from hashsoc.gateware.link.wire import Option, Refusal, Request
from hashsoc.host import Device, EngineDisabledError
from hashsoc.host.frames import pack_options
from hashsoc.host.session import Session
from tests.models import model
from tests.soc.running import Wire, line_to, tampered
from tests.soc.test_console import read_to_prompt

ENGINES = ("cubehash:x1-par4", "sha256:x1")
K_63 = 0xC67178F2


def test_one_flipped_constant_bit_disables_the_engine(tmp_path):
    simulator = tampered(ENGINES, tmp_path, lambda v: v.replace(f"'d{K_63}", f"'d{K_63 ^ 1}"))
    with line_to(simulator) as line:
        assert "sha256:x1: 0 passed, 11 failed, DISABLED\r\nself-test FAILED" in read_to_prompt(
            line
        )

        with Device(Wire(line)) as device:
            assert [engine.enabled for engine in device.selftest().engines] == [True, False]
            with pytest.raises(EngineDisabledError, match="sha256:x1 failed its self-test"):
                device.new("sha256")
            assert device.new("cubehash256", b"a").digest() == model("cubehash256").digest(b"a")

        # Nor does the firmware give a digest to a host that asks regardless.
        session = Session(Wire(line))
        answer = session.expect(0)
        session.link.send(Request.OPEN, 0, pack_options({Option.ENGINE: 1, Option.ALGORITHM: 1}))
        session.link.send(Request.END, 0, b"abc")
        session.link.wait_until(lambda: answer.complete)
        session.link.close()
        assert (answer.refusal, answer.data) == (Refusal.DISABLED, b"")


def test_a_unit_that_never_answers_is_timed_out(tmp_path):
    def silence_one_unit(verilog):
        return re.sub(r"(\w*cubehash2\w*_result_valid <= )1'd1", r"\g<1>1'd0", verilog)

    with (
        line_to(tampered(ENGINES, tmp_path, silence_one_unit)) as line,
        Device(Wire(line)) as device,
    ):
        assert [engine.enabled for engine in device.status().engines] == [False, True]
        assert device.new("sha256", b"abc").digest() == hashlib.sha256(b"abc").digest()
