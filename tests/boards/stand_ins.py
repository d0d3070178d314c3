"""Programs that take the place of tools, and a USB that holds only what a test puts there."""

import os
import shutil
from pathlib import Path

from serial.tools.list_ports_common import ListPortInfo


class Programs:
    """They come first on the PATH. With `alone`, only a few of the system's follow."""

    def __init__(self, folder, monkeypatch, alone=()):
        self.folder, self.record = folder / "bin", folder / "calls"
        self.folder.mkdir()
        self.record.touch()
        for name in alone:
            (self.folder / name).symlink_to(Path(shutil.which(name)).resolve())
        rest = [] if alone else [os.environ["PATH"]]
        monkeypatch.setenv("PATH", os.pathsep.join([str(self.folder), *rest]))

    def add(self, name, script=""):
        path = self.folder / name
        path.write_text(f'#!/bin/sh\necho "{name} $*" >>"{self.record}"\n{script}\n')
        path.chmod(0o755)

    @property
    def calls(self):
        return self.record.read_text().splitlines()


def usb_port(name, bridge, location="1-1", serial_number="A"):
    port = ListPortInfo(str(name), skip_link_detection=True)
    port.vid, port.pid = bridge.vendor, bridge.product
    port.location, port.serial_number = location, serial_number
    return port
