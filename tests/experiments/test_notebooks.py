"""Each study runs from top to bottom, at a small size."""

from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path, tmp_path, monkeypatch):
    for name, value in {"SCALE": 0.005, "WORKERS": 0, "RUNS": tmp_path}.items():
        monkeypatch.setenv(f"DURBAR_STUDY_{name}", str(value))
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=NOTEBOOKS)
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())}
    assert {"image/png", "text/html"} <= shown
