from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.experiments.web.browsing import CHROMIUM, Visitor
from tests.experiments.web.serving import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With the example game `hog` installed as a plugin."""
    site = tmp_path_factory.mktemp("site")
    (site / "hog.py").write_bytes((Path(__file__).parents[3] / "examples/hog/hog.py").read_bytes())
    (site / "hog-1.dist-info").mkdir()
    (site / "hog-1.dist-info/METADATA").write_text("Name: hog\nVersion: 1\n")
    (site / "hog-1.dist-info/entry_points.txt").write_text("[durbar.games]\nhog = hog:Hog\n")
    started = Server(tmp_path_factory.mktemp("served"), PYTHONPATH=str(site))
    yield started
    started.stop()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed, so the table was not tried in a browser")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visitor(browser, server):
    """No page may throw an error, or fetch anything from elsewhere."""
    yield (one := Visitor(browser, server.address))
    one.context.close()
    assert not one.faults
