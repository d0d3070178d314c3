"""Runs a simulator for the library, and turns its failures into the library's errors."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hashsoc.gateware.catalogue import CatalogueError
from hashsoc.host.errors import DeviceError, HashsocError, UsageError
from hashsoc.soc.flow.tools import ToolError

if TYPE_CHECKING:
    from hashsoc.soc.sim.simulator import Simulator


class PlanError(UsageError, CatalogueError):
    """No simulator can be built with these engines or clocks."""


class SimulatorError(DeviceError, ToolError):
    """The simulator could not be built or run."""


class SimulatorOSError(SimulatorError, OSError):
    """The system refused a file or a process that the simulator needs."""


@contextmanager
def library_errors() -> Iterator[None]:
    """Raises each error again as a `HashsocError` that is also of the original type."""
    try:
        yield
    except HashsocError:
        raise
    except CatalogueError as error:
        raise PlanError(str(error)) from error
    except ToolError as error:
        raise SimulatorError(str(error)) from error
    except OSError as error:
        details = (error.errno, error.strerror, error.filename) if error.errno else error.args
        raise SimulatorOSError(*details) from error


@contextmanager
def running(
    simulator: "Simulator", trace: Path | None, reply_delay: float
) -> Iterator[socket.socket]:
    """Yields the host's end of the simulator's serial line. The caller must close it."""
    owner = os.getpid()
    with library_errors():
        near, far = socket.socketpair()
        with near, far, simulator.run(far.fileno(), trace, reply_delay):
            far.close()
            try:
                yield near.dup()
            finally:
                # Closing would not end the simulator while a forked child has a copy of the line.
                if os.getpid() == owner:
                    with suppress(OSError):
                        near.shutdown(socket.SHUT_RDWR)
