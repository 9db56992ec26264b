from pathlib import Path

import numpy as np
import pytest

from durbar.agents.playing import stopwatch
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game
from durbar.experiments import analyse, calibrate, load_table, run, write_report
from durbar.experiments.tournament import loaded
from durbar.experiments.tournament.schedule import Schedule
from tests.playing import replayed

# Its time is a total that it keeps itself, so that no test depends on the speed of the machine.
BOT = """
class Bot:
    def __init__(self, game, seat, seed, simulations=1000):
        self.cpu_seconds, self.each = 0.0, 1 + simulations / 10

    def step(self, state):
        self.cpu_seconds += self.each
        return state.legal_actions()[0]
"""


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("slow.py").write_text(BOT)


def test_timing_changes_no_game_and_counts_each_choice_for_its_maker(monkeypatch):
    monkeypatch.setattr(stopwatch, "READING_SECONDS", 0)  # so every game is timed
    game = load_game("ra(players=2,ra_limit=3)")
    agents = [load_agent(spec, game) for spec in ("random", "mcts(simulations=100)")]
    games = Schedule("gauntlet", [0, 1], 2, seed=1).games(0, 6)
    arguments = game.ruleset, [agent.player for agent in agents], games.seatings, games.chance_seeds, games.seat_seeds
    plain, timed = play_games(*arguments, record=6), play_games(*arguments, record=6, stopwatch=stopwatch.Stopwatch(2))
    assert all(map(np.array_equal, plain.actions, timed.actions)) and np.array_equal(plain.scores, timed.scores)
    choices = [0, 0]
    for seating, actions in zip(games.seatings, plain.actions, strict=True):
        for state in (replayed(game, actions[:done].tolist()) for done in range(len(actions))):
            if state.current_player() >= 0 and len(state.legal_actions()) > 1:
                choices[seating[state.current_player()]] += 1
    assert [timed.times[agent].moves for agent in (0, 1)] == choices
    assert timed.times[1].cpu_seconds > 10 * timed.times[0].cpu_seconds


@pytest.mark.parametrize("game", ["ra(players=2,ra_limit=3)", "tic_tac_toe"])
def test_a_run_keeps_each_agents_time_apart_from_its_results_and_across_commands(game):
    config = {"game": game, "agents": ["slow:Bot", "random", "mcts(simulations=2)"], "games": 6}
    results = run(config, "out", workers=0)
    times = load_table("out", "times").set_index("agent")
    assert list(times.index) == config["agents"] and not results.filter(like="seconds").size
    assert times["cpu_seconds"]["slow:Bot"] == pytest.approx(101, abs=0.5) and times["cpu_seconds"]["random"] < 0.5
    run(config | {"games": 12}, "out", workers=0)
    assert analyse("out", "times")["moves_timed"]["slow:Bot"] > times["moves_timed"]["slow:Bot"]
    assert "101 s" in write_report("out").read_text("utf-8")


def test_quick_agents_are_timed_in_a_sample_that_has_them_all(monkeypatch):
    monkeypatch.setattr(loaded.Stopwatch, "is_due", lambda self, seating: not self.untimed.isdisjoint(seating))
    run({"game": "ra(players=2)", "agents": ["random", "baseline", "heuristic"], "games": 600}, "out", workers=0)
    timed = load_table("out", "times")["moves_timed"]
    assert len(timed) == 3 and timed.max() < 600  # a seat makes dozens of choices in each game


def test_calibrating_finds_the_simulations_that_fit(monkeypatch):
    monkeypatch.setattr("durbar.experiments.tournament.calibrating.TRIAL_SECONDS", 0.01)
    (found,) = calibrate("tic_tac_toe", "slow:Bot", 51).itertuples()  # 1 + 500 / 10
    assert (
        found.simulations == pytest.approx(500, rel=0.06) and found.spec == f"slow:Bot(simulations={found.simulations})"
    )
    with pytest.raises(InputError, match="random takes no number of simulations"):
        calibrate("tic_tac_toe", "random", 1)
