"""The examples of each release run with today's libraries."""

import hashlib
import re
import subprocess
import sys

import pytest

from tests.programs.running import KECCAK, SHA256, run_sources

pytestmark = pytest.mark.full

C_EXAMPLES = {
    "hello": (SHA256, [], hashlib.sha256(b"abc").hexdigest()[:2] + "..."),
    "merkle": (SHA256, ["7"], hashlib.sha256((6).to_bytes(64, "little")).hexdigest()),
    "pbkdf2": (
        SHA256,
        ["key", "salt", "3"],
        hashlib.pbkdf2_hmac("sha256", b"key", b"salt", 3).hex(),
    ),
    "slh_dsa": (KECCAK, ["text"], " valid"),
}
"""Each example's engines, its arguments, and a part of its output."""


def snippets(release, language, *pages):
    text = "".join(path.read_text() for page in pages for path in release.root.glob(page))
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def test_python_in_the_docs(release):
    found = snippets(release, "python", "README.md", "docs/library.md")
    assert found
    for code in found:
        subprocess.run([sys.executable, "-P", "-c", code], cwd=release.root, check=True)


@pytest.fixture
def with_programs(release):
    if not (release.root / "examples").is_dir():
        pytest.skip("this release runs no programs")
    return release


def test_c_in_the_docs(with_programs, tmp_path):
    found = [
        c for c in snippets(with_programs, "c", "docs/programs.md") if c.startswith("#include")
    ]
    assert found
    for code in found:
        (tmp_path / "main.c").write_text(code)
        result = run_sources(SHA256, [tmp_path / "main.c"], tmp_path, given=b"abc")
        assert result.status == 0 and hashlib.sha256(b"abc").hexdigest() in result.output


@pytest.mark.parametrize("name", C_EXAMPLES)
def test_c_examples(with_programs, name, tmp_path):
    engines, arguments, expected = C_EXAMPLES[name]
    sources = sorted((with_programs.root / "examples" / name).glob("*.c"))
    flags = ["-Wno-missing-field-initializers"]  # Structs may gain fields at their end.
    result = run_sources(engines, sources, tmp_path, flags=flags, arguments=arguments)
    assert result.status == 0 and expected in result.output
