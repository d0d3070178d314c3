import re

import pytest
from litex.soc.integration.export import get_csr_header

from tests.soc.register_page import PAGE, elaborate, page


@pytest.fixture(scope="module")
def soc():
    return elaborate()


def test_the_page_is_current(soc):
    assert PAGE.read_text() == page(soc), "run `make registers`"


def test_its_addresses_are_those_that_the_firmware_gets(soc):
    header = get_csr_header(soc.csr_regions, soc.constants, with_access_functions=False)
    defined = re.findall(r"#define CSR_(\w+)_ADDR \(CSR_BASE \+ (0x\w+)L\)", header)
    base = soc.bus.regions["csr"].origin
    listed = re.findall(r"^\| `(0x\w+)` \| `(\w+)`", PAGE.read_text(), re.MULTILINE)
    assert listed
    assert {name: int(address, 16) for address, name in listed} == {
        name.lower(): base + int(offset, 16) for name, offset in defined
    }
