import os
import shutil

# Test processes run side by side, so each keeps to one thread. This must precede the imports.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")

import pytest
from hypothesis import settings

settings.register_profile("course", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("course")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture stay in one process, so that it is made once."""
    for item in items:
        definitions = item._fixtureinfo.name2fixturedefs.values()
        if any(each[-1].scope == "module" for each in definitions):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(autouse=True)
def imports_from_the_current_folder(monkeypatch):
    """Grading sets this for its workers, and a test that grades here must not pass it on."""
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)


def missing(program):
    """Skip a test that needs a system program. CI installs them all, so there it is a failure."""
    (pytest.fail if os.environ.get("COURSE_REQUIRE_PROGRAMS") else pytest.skip)(f"needs {program}")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = os.environ.get("COURSE_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        missing("Chromium or Chrome, on PATH or named by COURSE_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
