"""A table taken chunk by chunk gives the figures of the whole."""

import pandas as pd
import pytest

from durbar.experiments import analyse, load_results, run
from durbar.experiments.analysis import chunks
from durbar.experiments.analysis.by_name import ANALYSES
from durbar.experiments.tournament import runner


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """Its variants have blocks of different sizes, and its shards end in different places."""
    folder = tmp_path_factory.mktemp("sweep")
    config = {"game": "ra(players=3)", "agents": ["random", "baseline", "heuristic"], "games": 240}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "MAX_BATCH_GAMES", 40)
        run(config | {"sweep": {"game.players": [3, 2], "game.track_size": [8, 6]}}, folder, workers=0)
    return folder


@pytest.mark.parametrize(
    ("what", "options"),
    [(what, {}) for what in ("seats", "fairness", "wins", "ratings", "head-to-head", "variants", "games", "points")]
    + [("seats", {"by": "starting_suns"}), ("wins", {"of": "lots_won"}), ("ratings", {"fit": "places"})],
)
def test_small_pieces_from_disk_or_memory_give_the_whole_tables_figures(sweep, monkeypatch, what, options):
    results = load_results(sweep)
    whole = ANALYSES[what].table(results, **options)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 200)
    for table in analyse(sweep, what, **options), ANALYSES[what].table(results, **options):
        pd.testing.assert_frame_equal(table, whole, rtol=1e-6, atol=1e-6)
