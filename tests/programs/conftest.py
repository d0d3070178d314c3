import pytest

from tests.programs.running import run_sources


@pytest.fixture
def run(tmp_path):
    """Runs C, given as text or as files, on a simulator with these engines."""

    def run(engines, *sources, **options):
        files = []
        for i, source in enumerate(sources):
            if isinstance(source, str):
                (tmp_path / f"program{i}.c").write_text(source)
                source = tmp_path / f"program{i}.c"
            files.append(source)
        return run_sources(engines, files, tmp_path, **options)

    return run
