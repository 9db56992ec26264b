import pytest

from durbar.engine import InputError
from durbar.engine.games import playable
from durbar.experiments import advise, analyse, run, train
from durbar.experiments.replay.marks import marks_of
from durbar.experiments.strategy.reviewing import review_game

WAGER = "tests.experiments.strategy.wager:Wager"


def reviewed(*moves, **options):
    game = playable(WAGER)
    state = game.after([])
    for move in moves:
        state.apply_action(state.string_to_action(move))
    table = review_game(game.game, state.history(), **options)
    return table, marks_of(table, game, state.history())


def test_advice_goes_by_what_the_agent_plays_for():
    start = playable(WAGER).after([])
    assert advise(start)["return"].to_dict() == {"gamble": 1.75, "sure": 1}
    assert advise(start, "optimal(objective=wins)")["win"].to_dict() == {"sure": 1, "gamble": 0.25}


def test_rollouts_give_returns_with_their_intervals():
    table = advise(playable(WAGER).after([]), rollouts=2000)
    assert table.index[0] == "gamble" and table.loc["gamble", "ci_low"] < 1.75 < table.loc["gamble", "ci_high"]
    assert 0 < table.loc["sure", "gap_low"] < 0.75 < table.loc["sure", "gap_high"] < 1.2
    assert table.attrs["findings"][0].endswith("in mean return.")


def test_a_review_calls_the_sure_win_a_blunder():
    table, marks = reviewed("sure", "nothing", rollouts=2000)
    assert table[["best", "loss", "blunder"]].values.tolist() == [["gamble", 0.75, True], ["half", 0.5, True]]
    assert table[["return_0", "return_1"]].values.tolist() == [[1, 0.5], [1, 0]]
    assert marks["notes"][1]["note"] == "Blunder: in rollouts, half returned 0.50 more."


def test_luck_is_counted_in_returns():
    table, marks = reviewed("gamble", "10", "half", rollouts=0)
    assert table["luck"].tolist() == [0, 8.25, 0] and not table["loss"].any()
    assert marks["notes"][0]["note"] == "Lucky for Seat 0: +8.25."


def test_a_trained_network_foresees_the_returns(tmp_path):
    config = {"game": WAGER, "rounds": 20, "evaluation": {"opponents": ["past"], "games": 2}}
    train(config | {"self_play": {"tasks": 1, "positions": 512}, "learner": {"batch": 128}}, tmp_path, workers=0)
    table = advise(playable(WAGER).after([]), f"net(path={tmp_path / 'network.safetensors'})")
    assert table["return"].to_dict() == pytest.approx({"gamble": 1.75, "sure": 1}, abs=0.2)


def test_win_rates_are_not_adjusted_by_a_judge_of_returns(tmp_path):
    run({"game": WAGER, "agents": ["random"], "games": 4}, tmp_path, workers=0)
    with pytest.raises(InputError, match="for returns"):
        analyse(tmp_path, "luck")
