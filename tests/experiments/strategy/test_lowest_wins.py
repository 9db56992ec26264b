"""Hog with its scores counted below zero is the same game, so every lead must be the same."""

import shutil
from pathlib import Path

import pytest

from durbar.agents.registry import load_agent
from durbar.engine.games import playable
from durbar.experiments import advise, train
from durbar.experiments.tournament.duels import duel

HOG = Path(__file__).parents[3] / "examples/hog/hog.py"
GAMES = "hog:Hog(goal=10)", "golf:Hog(goal=10)"


@pytest.fixture(autouse=True)
def both_games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(HOG, "hog.py")
    Path("golf.py").write_text(HOG.read_text().replace("= state.scores[seat], 1", "= -state.scores[seat], 1"))


def test_the_ranks_say_that_the_lowest_wins():
    assert [playable(game).lowest_wins for game in (*GAMES, "ra")] == [False, True, False]


def test_the_better_player_leads_in_a_duel():
    plain, golf = (
        duel(*(load_agent(agent, playable(game).game) for agent in ("optimal", "random")), 200, [1]) for game in GAMES
    )
    assert plain.lead() == golf.lead() and golf.lead()[1] > 0


def test_a_file_of_actions_is_advised_on_and_a_seat_that_is_ahead_leads():
    config = {"game": GAMES[1], "rounds": 5, "evaluation": {"opponents": ["random"], "games": 2}}
    train(config | {"self_play": {"positions": 2048}, "learner": {"batch": 128}}, "net", workers=0)
    Path("table.toml").write_text(f'game = "{GAMES[1]}"\nthen = ["roll", "die 5", "roll", "die 4"]')
    for rollouts in 0, 200:
        assert advise("table.toml", "net(path=net/network.safetensors)", rollouts).loc["hold", "lead"] > 1
