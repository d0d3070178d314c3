import pytest

from hashsoc.host import connect
from tests.support import MODERN_SIM


@pytest.fixture(scope="module")
def device():
    with connect(MODERN_SIM) as device:
        yield device
