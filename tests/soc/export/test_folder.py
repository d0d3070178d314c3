"""Exporting into a folder that already holds files."""

from functools import cache

import pytest

from hashsoc.bench.export_figures import section
from hashsoc.gateware.catalogue import find_engine
from hashsoc.soc.export import export, package
from hashsoc.soc.export.folder import FilesInTheWay
from tests.support import hashsoc

EDITS = {
    "first": lambda text: b"// Mine.\n" + text,
    "within": lambda text: text.replace(b"2026", b"\xa9 2026"),
    "last line": lambda text: text[:-1] + b" Mine.\n",
    "last": lambda text: text + b"// Mine.\n",
    "all": lambda _: b"Mine.",
}


@cache
def core(bus, name="sha"):
    return export(find_engine("sha256:x1"), bus=bus, name=name, figures=section)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def files(exported):
    return {name: text.encode() for name, text in exported.files.items()}


def refused(exported, folder, force=False):
    """Returns the reasons by file name, having checked that nothing changed."""
    before = contents(folder)
    with pytest.raises(FilesInTheWay) as caught:
        exported.write(folder, force=force)
    assert contents(folder) == before
    return {path.name: reason for path, reason in caught.value.reasons.items()}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_another_bus_leaves_only_its_own_files(line_end, tmp_path):
    for bus in (None, "wishbone", "axi-stream", "wishbone", None, "axi-stream", None):
        for name, data in contents(tmp_path).items():
            (tmp_path / name).write_bytes(data.replace(b"\n", line_end))
        core(bus).write(tmp_path)
        assert contents(tmp_path) == files(core(bus))


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_to_any_file_is_kept_unless_forced(edit, tmp_path):
    exported = core("wishbone")
    exported.write(tmp_path)
    for name, data in files(exported).items():
        (tmp_path / name).write_bytes(EDITS[edit](data))
        assert [*refused(exported, tmp_path)] == [name]
        exported.write(tmp_path, force=True)
        assert contents(tmp_path) == files(exported)


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("name", ["sha", None])
def test_another_exports_file_is_never_replaced(name, order, force, tmp_path):
    module = core("wishbone", name).module
    first, second = (core("wishbone", name), core("wishbone", f"{module}_regs"))[::order]
    first.write(tmp_path)
    (reason,) = refused(second, tmp_path, force).values()
    assert f"belongs to the export {first.module};" in reason


def test_only_the_exports_own_files_are_removed(tmp_path):
    core("wishbone", "sha_regs").write(tmp_path)
    (tmp_path / "sha.c").write_text("Mine.")
    (tmp_path / "sha_copy.h").write_text(core("wishbone").files["sha.h"])
    before = contents(tmp_path)
    assert core("axi-stream").write(tmp_path, force=True) == []
    assert contents(tmp_path) == before | files(core("axi-stream"))


def test_a_file_without_a_checksum_is_replaced_only_by_the_same_text(tmp_path):
    for name, text in core("wishbone").files.items():
        (tmp_path / name).write_text(package.without_checksum(text), newline="\r\n")
    reasons = refused(core("axi-stream"), tmp_path)
    assert "no checksum" in reasons["sha.v"] and "remove it" in reasons["sha.c"]
    core("wishbone").write(tmp_path)
    assert contents(tmp_path) == files(core("wishbone"))


def test_the_command_names_every_edited_and_removed_file(tmp_path):
    core("wishbone").write(tmp_path)
    for name in ("sha.v", "sha.c"):
        (tmp_path / name).write_bytes(EDITS["last"]((tmp_path / name).read_bytes()))
    before = contents(tmp_path)
    line = ["export", "sha256:x1", "--bus", "axi-stream", "--name", "sha", "-o", tmp_path]
    result = hashsoc(*line)
    assert (result.returncode, result.stdout) == (1, b"") and contents(tmp_path) == before
    assert result.stderr.decode().splitlines() == [
        f"hashsoc: {tmp_path / name}: it was changed after it was exported;"
        f" move it, or {verb} it with --force"
        for name, verb in (("sha.v", "replace"), ("sha.c", "remove"))
    ]
    result = hashsoc(*line, "--force")
    assert result.returncode == 0 and result.stderr.count(b": removed") == 3
    assert contents(tmp_path) == files(core("axi-stream"))
