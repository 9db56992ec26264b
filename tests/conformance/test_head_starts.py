"""`head_start_N` adds points to a seat, which bots can see, and changes nothing else."""

import numpy as np
import pyspiel
import pytest

from durbar.agents.playbook import playbook_for
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game
from durbar.experiments import load_table, run
from tests.playing import decision_near, random_history, replayed

pytestmark = pytest.mark.parametrize("name", ["ra", "rajas", "maharaja"])


def test_the_points_are_there_from_the_start_and_at_every_later_position(name):
    plain, helped = load_game(name), pyspiel.load_game(f"{name}(head_start_1=5,head_start_3=2)")
    history = random_history(helped, 1)
    for length in 0, 30, 90:
        before, after = (replayed(game, history[:length]) for game in (plain, helped))
        assert np.subtract(after.scores(), before.scores()).tolist() == [0, 5, 0, 2]
        assert after.legal_actions() == before.legal_actions()


def test_networks_and_search_see_it(name):
    plain, helped = load_game(name), load_game(f"{name}(head_start_1=8)")
    history, chances = decision_near(plain, 0.1).history(), np.zeros((2, 4))
    before, after = (replayed(game, history) for game in (plain, helped))
    assert before.observation_tensor(0) != after.observation_tensor(0)
    for state, values in zip((before, after), chances, strict=True):
        ruleset, agent = state.get_game().ruleset, load_agent("heuristic", state.get_game())
        playbook_for(ruleset).evaluate(state.position.state, ruleset.rules, agent.player.knowledge, values)
    assert np.sign(chances[1] - chances[0]).tolist() == [-1, 1, -1, -1]


def test_a_large_one_wins_and_none_leaves_the_game_string_alone(name, tmp_path):
    game = f"{name}(head_start_2={55 if name == 'rajas' else 900})"
    tables = ["turns"] * (name == "maharaja")
    results = run({"game": game, "agents": ["heuristic"], "games": 4, "tables": tables}, tmp_path, workers=0)
    assert results.query("win == 1")["seat"].tolist() == [2] * 4
    if tables:
        last = load_table(tmp_path, "turns").groupby(["game_id", "seat"])["score_so_far"].last()
        assert last.tolist() == results["score"].tolist()
    assert str(load_game(f"{name}(head_start_0=0)")) == str(load_game(name)) and "head" not in str(load_game(name))


def test_impossible_ones_are_refused(name):
    with pytest.raises(InputError, match="head_start_0: should be greater than or equal to 0"):
        load_game(f"{name}(head_start_0=-1)")
    if name != "maharaja":
        with pytest.raises(InputError, match="head_start_2: 2 players have seats 0 to 1"):
            load_game(f"{name}(players=2,head_start_2=1)")
    if name == "rajas":
        with pytest.raises(InputError, match="would win before the first turn"):
            load_game("rajas(head_start_0=61)")
