"""Good players, by default. The first two tests are the quick form of benchmarks/solved.py."""

import runpy
from pathlib import Path

import pytest

from durbar.agents.solutions import solving
from durbar.engine import InputError
from durbar.experiments import assess, balance
from durbar.experiments.studies import players
from durbar.experiments.studies.players import ADAPTED, SHIPPED, Players
from tests.solved import great_rolled_ones

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/solved.py"))
ROLLED = f"{great_rolled_ones.__name__}:GreatRolledOnes"


@pytest.mark.parametrize("name", [name for name, row in BENCHMARK["ROWS"].items() if row.is_quick])
def test_a_small_game_gets_its_known_answer_from_few_games(tmp_path, name):
    found = BENCHMARK["study"](name, tmp_path, games=10, workers=0)
    assert BENCHMARK["ROWS"][name].is_right(found) and found.findings[0].startswith("With perfect play")


def test_a_python_game_is_solved_and_so_is_each_head_start(tmp_path):
    chances = great_rolled_ones.solve(8)[0][0]
    found = assess(f"{ROLLED}(goal=8)", tmp_path / "fair", games=4, workers=0)
    assert found.answer["value"][0] == pytest.approx(chances[0, 0], abs=1e-4)
    even = balance({"game": f"{ROLLED}(goal=8)", "games": 20}, tmp_path / "even", workers=0, head_start=True)
    starts = [(points, 0) for points in range(8)] + [(0, points) for points in range(8)]
    assert tuple(even.settings.values() or (0, 0)) == min(starts, key=lambda start: abs(chances[start] - 0.5))


@pytest.fixture
def too_large(tmp_path_factory, monkeypatch):
    """A game that is quick to play, and that the solver is made to refuse."""
    monkeypatch.setattr(solving, "cache_root", lambda: tmp_path_factory.getbasetemp())
    monkeypatch.setattr(solving, "MAX_POSITIONS", 10)
    return "mnk(m=3,n=2,k=2)"


def test_a_large_game_gets_networks_of_its_own_and_a_modest_verdict(tmp_path, too_large):
    found = assess(too_large, tmp_path, games=[20, 20, 4], members=2, workers=0)
    assert set(found.ratings.index) == {"random", "trained net(simulations=0)", "trained net(simulations=16)"}
    assert len({path.read_bytes() for path in tmp_path.glob("network*/network.safetensors")}) == 2
    assert any("stronger play may differ" in finding for finding in found.findings) and found.verdict != "fair"
    assert assess(too_large, tmp_path, workers=0).findings == found.findings


def test_a_game_that_can_be_neither_solved_nor_learned_gets_plain_search(tmp_path, too_large, monkeypatch):
    def refuse(*given, **options):
        raise InputError("its tensor shows too much")

    monkeypatch.setattr(players, "carry_out", refuse)
    found = assess(too_large, tmp_path, games=2, workers=0)
    assert "mcts(simulations=256)" in found.ratings.index
    assert "mnk could be neither solved nor learned: its tensor shows too much." in found.notices


def test_a_rung_stands_for_every_member_unless_it_names_a_network():
    shipped = Players(SHIPPED, [{"member": 0}, {"path": "network-1/n.safetensors"}])
    specs = [entry["spec"] for entry in shipped.entries("net(simulations=4)", Path("out"))]
    assert specs == ["net(member=0,simulations=4)", "net(path=out/network-1/n.safetensors,simulations=4)"]
    for group, rung in (shipped, "net(version=1)"), (shipped, "heuristic"), (Players(ADAPTED), "net"):
        assert group.entries(rung, Path("out")) == [{"spec": rung, "name": None}]
