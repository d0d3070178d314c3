"""A forked child neither keeps a simulator alive nor ends it."""

import os
import signal
import socket
from contextlib import ExitStack

from hashsoc.host import Device
from tests.soc.running import Wire, build


def test_a_simulator_ends_with_its_context_in_the_parent_alone():
    near, far = socket.socketpair()
    with near, far, ExitStack() as stack:
        process = stack.enter_context(build().run(far.fileno()))
        if not (leaving := os.fork()):
            try:
                stack.close()
            finally:
                os._exit(0)
        os.waitpid(leaving, 0)
        with Device(Wire(near)) as device:
            assert device.new("sha256", b"abc").hexdigest().startswith("ba7816bf")

        if not (staying := os.fork()):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(120)
            signal.pause()
        stack.close()
        os.kill(staying, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(staying, 0)[1]) == -signal.SIGKILL
        assert process.returncode == 0
