from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from durbar.agents import make_agent, search
from durbar.agents.playing.match import play_games
from durbar.agents.playing.rollouts import copies
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game, load_position
from durbar.experiments import advise, train
from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.strategy import asking
from durbar.experiments.strategy.asking import roll_moves
from tests.experiments.strategy.models import model
from tests.experiments.strategy.positions import ENDING
from tests.playing import decision_near, random_game, replayed
from tests.solved import pig


def solve(state):
    """Each seat's chance to win and its lead, with the best play, by looking at everything."""
    if state.is_terminal():
        return np.array([state.returns(), state.scores()]).T + np.array(
            [1 / state.num_players(), -np.mean(state.scores())]
        )
    if state.is_chance_node():
        return sum(odds * solve(state.child(outcome)) for outcome, odds in state.chance_outcomes())
    values = (solve(state.child(action)) for action in state.legal_actions())
    return max(values, key=lambda value: tuple(value[state.current_player()].round(9)))


def ra_ending(behind):
    """The last sun in play may buy the lot at any time, and two of the six tiles left end the game."""
    seats = [{"score": 40 - behind, "suns_up": [13], "suns_down": [12, 11]}]
    seats += [
        {"score": score, "suns_up": [], "suns_down": suns}
        for score, suns in ((40, [1, 6, 10]), (9, [2, 3, 4]), (9, [5, 7, 8]))
    ]
    bag = {"ra": 2, "gold": 2, "god": 1, "funeral": 1}
    return load_position(
        {"game": "ra(players=4)", "epoch": 3, "turn": 0, "ra_count": 8, "bag": bag, "lot": {"gold": 1}, "seats": seats}
    )


def ending(spec, seed, back):
    """Of a close game between heuristics."""
    game, seats = load_game(spec), np.zeros((1, 4), int)
    heuristic = load_agent("heuristic(version=1)", game)
    return replayed(
        game, play_games(game.ruleset, [heuristic.player], seats, np.array([seed]), seats, record=1).actions[0][:-back]
    )


ENDINGS = [partial(ra_ending, behind) for behind in (7, 10, 13)]
ENDINGS += [partial(ending, "rajas(players=4)", *place) for place in [(25, 3), (33, 9), (218, 6)]]
ENDINGS += [partial(ending, "maharaja", *place) for place in [(2, 4), (151, 4), (213, 6)]]


@pytest.mark.parametrize("make", ENDINGS, ids=lambda make: str(make.args))
def test_advice_agrees_with_solved_endings(make):
    state = make()
    exact = pd.Series(
        {action: solve(state.child(action))[state.current_player(), 0] for action in state.legal_actions()}
    )
    assert exact.max() - exact.min() > 0.05 and exact[advise(state)["action"].iloc[0]] == pytest.approx(exact.max())
    table = advise(state, rollouts=600).set_index("action").assign(exact=exact)
    assert table["exact"].iloc[0] == pytest.approx(exact.max())
    assert table["exact"].between(table["ci_low"] - 1e-9, table["ci_high"] + 1e-9).all(), table


def test_rollouts_cover_the_value_of_a_solved_ending():
    """After its last chance to stand or retreat, nothing but dice is left."""
    state = ending("maharaja", 2, 4)
    seat, actions, net = state.current_player(), state.legal_actions(), load_agent("net", state.get_game())
    for action, wins in zip(actions, roll_moves(net, state.position, actions, 2000, 0)[0], strict=True):
        low, high = mean_of(wins).interval(0.99)
        assert low <= solve(state.child(action))[seat, 0] <= high < low + 0.07


def test_rollouts_give_the_gap_and_the_lead():
    """Everybody loses 5 for having no civilization, and seat 2 loses 5 more for the fewest suns."""
    state = load_position(ENDING)
    table = advise(state, rollouts=500)
    ra = dict(state.child(state.string_to_action("draw")).chance_outcomes())[22]
    assert table.index.tolist() == ["invoke", "draw"] and table.loc["invoke", "turn"] == "invoke, bid 9"
    assert table.loc["invoke", ["win", "lead"]].tolist() == [1, 26 - (26 + 25 + 0 + 5) / 4]
    assert table.loc["draw", "gap_high"] >= ra and "'invoke' is the best move" in table.attrs["findings"][0]
    assert "cannot tell it from" in advise(state, rollouts=3).attrs["findings"][0]


@pytest.mark.parametrize(
    "agent", ["random", "heuristic", "flat_mc", "mcts", "net(version=1)", "net", "net(ban=invoke)"]
)
def test_every_agent_gives_what_it_has(agent):
    state = decision_near(load_game("ra(players=4)"), 0.5)
    table, (policy, action) = advise(state, agent), make_agent(agent, state.get_game()).step_with_policy(state)
    assert sorted(table["action"]) == state.legal_actions() and table["prior"].sum() == pytest.approx(1)
    assert table["win"].notna().any() == (agent in ("flat_mc", "mcts", "net(version=1)", "net"))
    assert table["lead"].notna().any() == (agent in ("net(version=1)", "net"))
    assert dict(policy)[action] == (1 / len(table) if agent == "random" else 1)


def test_a_turn_of_several_decisions_is_shown_whole():
    states = (state for state in random_game(load_game("rajas(players=4)"), 1) if state.current_player() >= 0)
    table = advise(next(state for state in states if 0 in state.legal_actions()))
    words = [step.split()[0] for step in table.loc["quarry", "turn"].split(", ")]
    assert [word for word in dict.fromkeys(words) if word[0] != "["][:5] == ["quarry", "tile", "pay", "cell", "roads"]


@pytest.mark.parametrize("evaluator", ["net", "net(version=1)"])
def test_search_takes_the_shipped_network(evaluator):
    state = load_position(ENDING)
    found = search([state], evaluator, simulations=64)
    assert found.actions.tolist() == [state.string_to_action("invoke")] and found.policies.sum() == pytest.approx(1)


def test_advice_is_refused_where_nobody_moves():
    with pytest.raises(InputError, match="chance is next"):
        advise(load_game("ra").new_initial_state())
    with pytest.raises(InputError, match="rollouts"):
        advise(load_position(ENDING), rollouts=-1)


def test_rollouts_are_played_in_parts_that_change_nothing(monkeypatch):
    state = decision_near(load_game("ra(players=2)"), 0.8)
    whole, sizes = advise(state, "random", rollouts=50), []
    monkeypatch.setattr(asking, "AT_ONCE", 16)
    monkeypatch.setattr(asking, "copies", lambda *given: sizes.append(given[-1]) or copies(*given))
    pd.testing.assert_frame_equal(advise(state, "random", rollouts=50), whole)
    assert max(sizes) == 16


@pytest.mark.parametrize("simulations", [0, 24])
def test_a_model_gives_its_policy_and_its_visits(simulations):
    state = load_position(ENDING)
    table = advise(state, model("leaning", f"simulations={simulations}"))
    assert table["prior"].tolist() == pytest.approx(((table["action"] + 1) / (table["action"] + 1).sum()).tolist())
    assert table["visits"].sum() == pytest.approx(simulations, abs=1)


def test_a_model_that_moves_at_random_rolls_out_as_random_does():
    state = decision_near(load_game("ra(players=2)"), 0.6)
    plain = advise(state, "random", rollouts=1500)
    own = advise(state, model("leaning", "power=0,sample=true"), rollouts=1500).reindex(plain.index)
    assert own["win"].tolist() == pytest.approx(plain["win"].tolist(), abs=0.05) and own["turn"].notna().all()
    assert own["lead"].tolist() == pytest.approx(plain["lead"].tolist(), abs=0.7)


def test_a_models_rollouts_do_not_depend_on_which_wait_together(monkeypatch):
    state, agent = decision_near(load_game("ra(players=2)"), 0.8), model("nonsense", "simulations=4,batch_rows=4")
    whole = advise(state, agent, rollouts=12)
    monkeypatch.setattr(asking, "AT_ONCE", 5)
    pd.testing.assert_frame_equal(advise(state, agent, rollouts=12), whole)


def test_the_solution_advises_on_a_stock_game_and_its_rollouts_agree():
    state = replayed(load_game("pig(winscore=12)"), [0, 4])  # a five
    chances = pig.solve(12)[0]
    table = advise(state).set_index("action")
    assert table["win"].max() == pytest.approx(chances[0, 0, 0, 5], abs=1e-4) and table["prior"].tolist() == [1, 0]
    assert table.loc[1, "win"] == pytest.approx(chances[1, 0, 5, 0], abs=1e-4)
    rolled = advise(state, rollouts=400).set_index("action")
    assert rolled["win"].to_dict() == pytest.approx(table["win"].to_dict(), abs=0.07)


def test_with_hidden_cards_there_is_a_policy_and_no_rollouts():
    state = replayed(load_game("kuhn_poker"), [2, 0, 1])  # seat 1 holds the jack, and faces a bet
    table = advise(state)
    assert table.loc["Pass", "prior"] > 0.99 and table["return"].isna().all()
    with pytest.raises(InputError, match="hides information"):
        advise(state, rollouts=10)


def test_a_trained_network_judges_a_script(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3] / "examples/scripts")
    game = load_game(spec := "great_rolled_ones:GreatRolledOnes")
    train(
        {"game": spec, "rounds": 1, "self_play": {"positions": 64, "tasks": 1}, "evaluation": {"games": 2}},
        tmp_path,
        workers=0,
    )
    table = advise(decision_near(game, 0.3), f"net(path={tmp_path}/network.safetensors,simulations=4)", rollouts=3)
    assert table[["prior", "win", "lead"]].notna().all(axis=None) and 0 < table["prior"].min() < table["visits"].min()
