"""The docs' links, anchors and repository paths exist, and their figures are the records'."""

import re

import pytest

from hashsoc.bench import doc_tables
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = "bench|boards|package_root|docs|examples|firmware|gateware|host|scripts|soc|tests"
PLACEHOLDER = re.compile(r"/toy\.|/COMMIT\.")
"""Files that development.md tells the reader to create."""
FENCED = re.compile(r"^```.*?^```", re.M | re.S)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def missing_paths(page):
    """Looks in inline and fenced code, for words that start with a folder of the repository."""
    fenced = FENCED.findall(page.read_text(encoding="utf-8"))
    for code in [*re.findall(r"`([^`]+)`", prose(page)), *fenced]:
        for path in re.findall(rf"(?<!\S)(?:{FOLDERS})/[\w./-]*", code):
            if not (ROOT / path).exists() and not PLACEHOLDER.search(path):
                yield path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    assert [*broken_links(page), *missing_paths(page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_figures_are_those_of_the_csv_files(page):
    text = page.read_text(encoding="utf-8")
    assert doc_tables.renewed(text) == text, "run `make figures`"


def test_only_known_columns_get_figures():
    row = doc_tables.records("results.csv")["sha256:x1"]
    table = "<!-- figures: results.csv -->\n| Engine | Note | LUTs |\n|---|---|---|\n| `sha256:x1`"
    mark = doc_tables.STALE * (row["stale"] == "true")
    expected = f"{table}{mark} | 7 | {int(row['luts']):,} |\n"
    assert doc_tables.renewed(f"{table} | 7 | 7 |\n") == expected


def test_every_recorded_build_is_in_the_docs():
    text = (ROOT / "docs/boards.md").read_text(encoding="utf-8")
    assert [name for name in doc_tables.records("boards.csv") if f"| `{name}`" not in text] == []


def test_broken_links_and_paths_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A host's `name`\n"
        "[a](#a-hosts-name) [b](page.md#comment) [c](gone.md) [d](https://example.org)\n"
        "`gateware/core/__init__.py` and `pytest tests/gone.py`\n"
        "```sh\n# comment\ncat soc/gone.py\n```\n"
    )
    assert list(broken_links(page)) == ["page.md#comment", "gone.md"]
    assert list(missing_paths(page)) == ["tests/gone.py", "soc/gone.py"]
