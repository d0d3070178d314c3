import pytest

from hashsoc.host import Device


@pytest.fixture
def device(transport):
    """On the `transport` of the test's own module."""
    with Device(transport) as device:
        yield device
