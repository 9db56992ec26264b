"""Good players, by default. The first two tests are the quick form of benchmarks/solved.py."""

import runpy
from pathlib import Path

import pytest

from durbar.experiments import assess, balance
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


def test_a_rung_stands_for_every_member_unless_it_names_a_network():
    shipped = Players(SHIPPED, [{"member": 0}, {"path": "network-1/n.safetensors"}])
    specs = [entry["spec"] for entry in shipped.entries("net(simulations=4)", Path("out"))]
    assert specs == ["net(member=0,simulations=4)", "net(path=out/network-1/n.safetensors,simulations=4)"]
    for players, rung in (shipped, "net(version=1)"), (shipped, "heuristic"), (Players(ADAPTED), "net"):
        assert players.entries(rung, Path("out")) == [{"spec": rung, "name": None}]
