from pathlib import Path

import pytest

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
