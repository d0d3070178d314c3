import pytest

from hashsoc.host import Device
from hashsoc.soc.sim.simulator import simulated_plan
from tests.firmware import native


@pytest.fixture
def device(transport):
    """On the `transport` of the test's own module."""
    with Device(transport) as device:
        yield device


@pytest.fixture(scope="session")
def faults_plan():
    return simulated_plan(["cubehash:x1-par4", "skein512:x8-ppl10", "sha256:x1"])


@pytest.fixture(scope="session")
def faults_program(faults_plan, tmp_path_factory):
    return native.build(faults_plan, tmp_path_factory.mktemp("native"))
