"""A released commit, unpacked beside today's code and run in a child interpreter."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT

RELEASES = ("f27278a",)
MAIN = "import sys; from hashsoc.host.cli import main; sys.exit(main())"


class Checkout:
    """Skips the test if this clone lacks the commit."""

    def __init__(self, commit, folder):
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip(f"this clone has no commit {commit}")
        self.root = folder / "hashsoc"
        self.root.mkdir()
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=self.root, check=True)
        self.python = [sys.executable, "-P"]
        self.command = [*self.python, "-c", MAIN]
        self.environment = os.environ | {"PYTHONPATH": str(folder)}
        found = self.run([*self.python, "-c", "import hashsoc.host as h; print(h.__file__)"])
        assert found.startswith(str(self.root))

    def run(self, command, **options):
        return subprocess.check_output(command, env=self.environment, text=True, **options)
