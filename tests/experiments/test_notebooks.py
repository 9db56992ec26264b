"""Each study runs from top to bottom, at a small size, and gives the tables of the docs."""

from importlib import import_module
from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
TABLES = {  # of the docs, with their rows
    "fair_seats": {"seats-ra": 1, "head-starts": 2},
    "ra_seats_and_suns": {"suns": 1},
    "rajas_money_and_strategies": {"money": 3, "strategies": 4},
    "stand_ins": {"stand-ins-rajas": 2},
    "how_strong": {"unmet": 1, "best-responses": 1},
    "strategy_guide": {"gifts-ra": 22, "bans-ra": 4, "gifts-rajas": 5, "bans-maharaja": 6},
    "bot_network_rating": {"widths": 2},
}


def written(name, runs, monkeypatch):
    monkeypatch.syspath_prepend(NOTEBOOKS)
    tables = import_module("tables")
    monkeypatch.setattr(tables, "PLAYERS", dict.fromkeys(("ra", "rajas") if name == "head-starts" else ("ra",), (2,)))
    monkeypatch.setattr(tables, "guesses", lambda game: ["built_in", "cheap_tiles"])
    for module in tables, import_module("study"):
        monkeypatch.setattr(module, "MEMBERS", range(2))
    return tables.rewritten(f"<!-- table: {name} -->\nas it was\n<!-- end -->", runs).splitlines()[1:-1]


def test_a_table_whose_studies_are_not_stored_stays_as_it_is(tmp_path, monkeypatch):
    assert written("suns", tmp_path, monkeypatch) == ["as it was"]


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path, tmp_path, monkeypatch):
    for name, value in {"SCALE": 0.005, "WORKERS": 0, "RUNS": tmp_path}.items():
        monkeypatch.setenv(f"DURBAR_STUDY_{name}", str(value))
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=NOTEBOOKS)
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())}
    assert {"image/png", "text/html"} <= shown
    for name, rows in TABLES.get(path.stem, {}).items():
        lines = written(name, tmp_path / "studies-0.005", monkeypatch)
        assert len(lines) == 2 + rows and len({line.count("|") for line in lines}) == 1
