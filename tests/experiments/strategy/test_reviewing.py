import numpy as np
import pandas as pd
import pytest

from durbar.agents import make_agent
from durbar.engine import InputError, load_game, load_position
from durbar.experiments import review, run
from durbar.experiments.strategy.reviewing import review_game
from tests.experiments.strategy.models import model
from tests.experiments.strategy.positions import ENDING
from tests.playing import random_history, replayed


def test_review_confirms_a_thrown_game_and_credits_the_luck():
    state = load_position(ENDING)
    actions = [state.string_to_action("draw"), 22]  # and a Ra tile comes
    table = review_game(state.get_game(), actions, rollouts=500)
    assert table[["seat", "action", "best"]].values.tolist() == [[0, "draw", "invoke"], [-1, "tile ra", ""]]
    assert table["blunder"].tolist() == [True, False] and table.loc[1, "loss"] == pytest.approx(
        1 - table.loc[1, "win_0"]
    )
    assert table.loc[2, ["win_0", "win_1", "lucky_seat"]].tolist() == [0, 1, 1]
    assert table.loc[2, "luck"] == pytest.approx(table.loc[1, "win_0"], abs=1e-3)
    assert not review_game(state.get_game(), actions, rollouts=0)["blunder"].any()


def test_the_random_seat_gives_the_most_points_away(tmp_path):
    config = {"game": "ra(players=4)", "agents": ["random", "heuristic"], "schedule": "gauntlet", "games": 4}
    results = run(config, tmp_path, workers=0)
    for game_id, rows in results.groupby("game_id"):
        table = review(tmp_path, int(game_id), rollouts=0)
        assert table.filter(like="win_").sum(axis=1).tolist() == pytest.approx([1] * len(table), abs=1e-4)
        assert table.filter(like="win_").iloc[-1].tolist() == rows["win"].tolist() and (table["loss"] >= 0).all()
        given, is_random = np.array(table.attrs["seats"]["points_given_away"]), (rows["agent"] == "random").to_numpy()
        assert given[is_random].item() > given[~is_random].max()


def test_a_chance_that_a_turn_keeps_open_is_charged_only_once():
    """Two losses in one turn cannot overlap: what the earlier move left is at least what the later one had."""
    game = load_game("maharaja(last_turn=3)")
    state, bot, random = game.new_initial_state(), make_agent("net(simulations=0)", game), np.random.default_rng(0)
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state))
    table = review_game(game, state.history(), rollouts=0)
    table["turn"] = (table["seat"] != table["seat"].shift()).cumsum()
    lost = table[table["loss"] > 0]
    left = pd.Series([row[f"win_{row['seat']}"] for _, row in lost.iterrows()], lost.index)
    next_had = (left + lost["loss"]).groupby(lost["turn"]).shift(-1).dropna()
    assert len(next_had) >= 3 and (left[next_had.index] >= next_had - 1e-9).all()


def test_every_costly_move_is_played_out():
    game = load_game("ra(players=2)")
    table = review_game(game, random_history(game, 5), rollouts=4)
    costly = table["loss"] >= 0.02
    assert costly.sum() > 5 and table["checked"].notna().equals(costly)


def test_a_game_with_no_moves_is_refused():
    with pytest.raises(InputError, match="no moves yet"):
        review_game(load_game("ra"), [])


def test_a_model_judges_each_move_by_the_decision_that_follows():
    game = load_game("ra(players=3)")
    actions = random_history(game, 1)[:30]
    table = review_game(game, actions, model("leaning", "mover=0.4"), rollouts=4)
    after = {move: replayed(game, actions[:move]) for move in table.index}
    movers = {move: state.current_player() for move, state in after.items() if len(state.legal_actions()) > 1}
    passed_on = {move: seat for move, seat in movers.items() if 0 <= table["seat"][move] != seat >= 0}
    chances = [table.loc[move, f"win_{seat}"] for move, seat in passed_on.items()]
    assert len(chances) > 10 and chances == pytest.approx([0.6] * len(chances))


def test_the_solution_reviews_a_game_that_is_not_compiled():
    """Cross opens in a corner, and any answer but the centre loses."""
    table = review_game(load_game("tic_tac_toe"), [0, 1, 4], rollouts=20)
    assert table["loss"].tolist() == [0, 0.5, 0] and table["win_0"].tolist() == [0.5, 1, 1]
    assert table["blunder"].tolist() == [False, True, False] and table.loc[2, "best"] == "o(1,1)"


@pytest.mark.parametrize("agent", ["optimal", model("leaning")])
def test_hidden_cards_are_not_judged(agent):
    with pytest.raises(InputError, match="hides information"):
        review_game(load_game("kuhn_poker"), [0, 1, 0], agent)
