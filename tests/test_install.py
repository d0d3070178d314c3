"""The package as users get it, in fresh environments outside the checkout: `make test-install`.

It needs `uv`, or `UV` naming it, and a package index. The git URL gives the last commit.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from hashsoc.boards.support import shipped
from hashsoc.boards.support.design import choose_design
from hashsoc.soc import generate
from hashsoc.soc.sim.simulator import serve
from tests.boards.stand_ins import Programs
from tests.host.cli.helpers import children, refusal, started
from tests.support import ENGINES, ROOT, SIM

UV = shutil.which(os.environ.get("UV", "uv"))
PACKAGES = ("bench", "boards", "firmware", "gateware", "host", "soc")
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
SUM_OF_ABC = f"{hashlib.sha256(b'abc').hexdigest()}  -\n".encode()

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not UV, reason="uv is missing"),
    pytest.mark.skipif(sys.platform != "linux", reason="reads /proc"),
]


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).splitlines()


def uv(*arguments):
    subprocess.run([UV, "--quiet", *arguments], env=OUTSIDE, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, where no earlier build has left files."""
    source = tmp_path_factory.mktemp("source")
    for name in git("ls-files"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    uv("build", source)
    (built,) = source.glob("dist/*.whl")
    return built


@pytest.fixture(params=["wheel", "git"])
def url(request):
    if request.param == "wheel":
        return request.getfixturevalue("wheel").as_uri()
    return f"git+{ROOT.as_uri()}@{git('rev-parse', 'HEAD')[0]}"


class Installed:
    def __init__(self, requirement, folder):
        uv("venv", "--python", sys.executable, folder / "venv")
        uv("pip", "install", "--python", folder / "venv", requirement)
        self.command = folder / "venv/bin/hashsoc"
        self.options = {"cwd": folder, "env": OUTSIDE}

    def run(self, *arguments):
        command = [self.command, *arguments]
        return subprocess.run(command, input=b"abc", capture_output=True, **self.options)


@contextmanager
def board():
    with started("sim", *(f"--engine={engine}" for engine in ENGINES)) as server:
        yield server.stdout.readline().decode().strip()


def test_every_file_ships(wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {
        f"hashsoc/{name.removeprefix('package_root/')}"
        for name in git("ls-files", "package_root", *PACKAGES)
    }


def test_without_the_extra_it_talks_to_a_board_and_says_what_else_needs(url, tmp_path):
    hashsoc = Installed(f"hashsoc @ {url}", tmp_path)
    hashsoc.options["env"] = OUTSIDE | {"PATH": ""}
    with board() as port:
        assert hashsoc.run("sum", "-a", "sha256", "-d", port).stdout == SUM_OF_ABC
        assert hashsoc.run("selftest", "-d", port).returncode == 0
    assert b"sha256:x1" in hashsoc.run("cores").stdout
    for line in ("build ulx3s --rebuild", "sim", "info -d sim", "export sha256:x1 -o out"):
        assert "[soc]" in refusal(hashsoc.run(*line.split()), 3)


def test_without_the_extra_it_flashes_a_shipped_bitstream(wheel, tmp_path, monkeypatch):
    hashsoc = Installed(f"hashsoc @ {wheel.as_uri()}", tmp_path)
    ready = shipped.find(choose_design("ulx3s", "25F"))
    # The simulator stands in for the loaded board, so it must have the bitstream's build ID.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(generate, "fingerprint", lambda _: ready.report.build_id)
    with serve(["sha256:x1"]) as server:
        loader = Programs(tmp_path, monkeypatch, alone=["sh"])
        loader.add("openFPGALoader", "echo ' model LFE5U-25'")
        hashsoc.options["env"] = OUTSIDE | {"PATH": str(loader.folder)}
        flashed = hashsoc.run("flash", "ulx3s", "-d", server.port)
    assert flashed.returncode == 0 and b"using the shipped bitstream" in flashed.stderr
    assert Path(loader.calls[-1].split()[-1]).read_bytes() == ready.bitstream


def test_with_the_extra_it_simulates_and_starts_a_build(url, tmp_path):
    hashsoc = Installed(f"hashsoc[soc] @ {url}", tmp_path)
    assert hashsoc.run("sum", "-a", "sha256", "-d", SIM).stdout == SUM_OF_ABC

    # An empty cache, or an earlier build's netlist would stand in for Yosys.
    cache = tmp_path / "cache"
    hashsoc.options["env"] = OUTSIDE | {"XDG_CACHE_HOME": str(cache)}
    arguments = ("build", "ulx3s", "--variant", "12F", "--rebuild")
    with started(*arguments, executable=hashsoc.command, **hashsoc.options) as build:
        while not (any(cache.rglob("yosys.log")) and children(build.pid)):
            assert build.poll() is None, build.stderr.read()
            time.sleep(0.5)
    assert (tmp_path / "build/ulx3s/hashsoc-work/hashsoc_rom.init").stat().st_size
