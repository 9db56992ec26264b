"""Short forms of `benchmarks/learner.py`, and what minutes come to."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from durbar.agents.networks.checkpoint import read_checkpoint
from durbar.agents.registry import load_agent
from durbar.agents.solutions.solving import best_response
from durbar.engine import InputError
from durbar.engine.games import playable
from durbar.experiments import adapt, train
from durbar.experiments.cli.main import app
from durbar.experiments.cluster.workers import start_workers
from durbar.experiments.training.curve import Examiner
from durbar.experiments.training.evaluation import findings
from durbar.experiments.training.plan import read_plan
from tests.guess import OPEN, write_game
from tests.solved import pig

SOLVED = Path(pig.__file__).parent
UNWATCHED = {"opponents": ["random"], "games": 2, "every": 1000}


def at_worst(game, folder):
    """What a best response gets against the trained policy, exactly, with each seat as often."""
    about = playable(game)
    bot = load_agent(f"net(path={folder}/network.safetensors,simulations=0)", about.game).bot(0, 0)
    facts = best_response(about, about.objective, lambda state: bot.step_with_policy(state)[0]).facts
    return np.mean(facts.wins if about.objective == "wins" else facts.returns)


def test_pig_is_learnt_nearly_to_perfection(tmp_path):
    config = {"game": "pig(winscore=25)", "rounds": 50, "self_play": {"tasks": 1, "positions": 1000}}
    train(config | {"evaluation": UNWATCHED}, tmp_path, workers=0)
    assert at_worst(config["game"], tmp_path) < 0.525 < pig.best_response_to_holding(10, 25)


def test_kuhn_poker_is_learnt_with_its_bluffs(tmp_path):
    """No policy that never bluffs is exploitable by less than 1/6."""
    config = {"game": "kuhn_poker", "rounds": 150, "self_play": {"tasks": 1, "positions": 512}}
    train(config | {"evaluation": UNWATCHED}, tmp_path, workers=0)
    assert at_worst("kuhn_poker", tmp_path) < 0.06


def test_minutes_are_turned_into_counts_that_train_the_same_network(tmp_path, monkeypatch):
    monkeypatch.chdir(SOLVED)
    game, timed = "great_rolled_ones:GreatRolledOnes(goal=8)", tmp_path / "timed"
    result = CliRunner().invoke(
        app, ["train", "--game", game, "--minutes", "0.03", "--out", str(timed), "--workers", "0"]
    )
    assert result.exit_code == 0 and "against past" in result.output and " search: it wins" in result.output
    counted = json.loads((timed / "summary.json").read_text())["config"]
    assert "minutes" not in counted and read_checkpoint(timed / "network.safetensors").description.reading.vocabulary
    train(counted | {"evaluation": counted["evaluation"] | {"games": 2}}, tmp_path / "counted", workers=0)
    one, other = (read_checkpoint(out / "network.safetensors").layers[0][0] for out in (timed, tmp_path / "counted"))
    assert np.array_equal(one, other)
    again, longer = (train({"game": game, "minutes": minutes}, timed, workers=0) for minutes in (0.03, 0.06))
    assert (again["round"].max(), longer["round"].max()) == (counted["rounds"], 2 * counted["rounds"])


def test_a_run_that_is_no_better_than_search_says_so(tmp_path):
    evaluation = {"opponents": ["mcts(simulations=100)"], "games": 30, "simulations": 0}
    curve = train(
        {"game": "tic_tac_toe", "rounds": 1, "self_play": {"positions": 64}, "evaluation": evaluation},
        tmp_path,
        workers=0,
    )
    assert curve.attrs["findings"][0].startswith("It is no better than search")
    assert json.loads((tmp_path / "summary.json").read_text())["findings"] == curve.attrs["findings"]


def test_an_opponent_that_cannot_finish_a_game_in_its_time_is_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("durbar.experiments.training.curve.PATIENCE", 0.1)
    Path("stuck.py").write_text("def bot(game, seat, seed):\n    while True:\n        pass\n")
    config = {"game": "tic_tac_toe", "minutes": 0.02, "evaluation": {"opponents": ["random", "stuck:bot"]}}
    curve = train(config, "out", workers=0)
    assert set(curve["opponent"]) == {"random"}
    about_random, about_stuck = curve.attrs["findings"]
    assert "against random" in about_random and about_stuck.startswith("stuck:bot could not finish")


@pytest.mark.parametrize(
    ("opponent", "games", "interval", "told"),
    [
        ("past", 400, (0.3, 0.4), "It loses to its earlier self"),
        ("past", 400, (0.6, 0.7), "It beats its earlier self"),
        ("mcts", 8, (0.6, 1.0), "There was time for only 8 games"),
        ("mcts", 40, (0.6, 1.0), "It has learned to beat search"),
    ],
)
def test_findings_claim_what_the_games_show(opponent, games, interval, told):
    plan = read_plan({"game": "tic_tac_toe", "evaluation": {"opponents": [opponent]}})
    row = {"opponent": opponent, "games": games, "win_rate": sum(interval) / 2}
    (finding,) = findings([row | {"ci_low": interval[0], "ci_high": interval[1]}], plan)
    assert finding.startswith(told)


def test_a_network_is_adapted_to_a_variant_and_refuses_one_that_it_does_not_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(SOLVED)
    game = "great_rolled_ones:GreatRolledOnes(goal={})"
    tiny = {"rounds": 1, "self_play": {"positions": 64, "head_starts": 3}, "evaluation": UNWATCHED}
    train(tiny | {"game": game.format(8)}, tmp_path / "eight", workers=0)
    old = f"net(path={tmp_path}/eight/network.safetensors)"
    new = adapt(game.format(9), tmp_path / "nine", agent=old, rounds=1, workers=0)
    variant = playable(game.format("9,head_start_0=2")).game
    assert load_agent(new, variant).knows_variant and not load_agent(old, variant).knows_variant
    with pytest.raises(InputError, match="is a network for great_rolled_ones"):
        load_agent(old, playable("pig").game)


def test_an_action_beyond_the_stated_count_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = write_game(("num_distinct_actions=self.cards", "num_distinct_actions=3"))
    with pytest.raises(InputError, match=r"action 3.*num_distinct_actions is 3"):
        train({"game": game, "rounds": 1}, tmp_path / "out", workers=0)


def test_a_damaged_state_falls_back_on_the_one_before(tmp_path):
    config = {"game": "tic_tac_toe", "self_play": {"positions": 64}, "evaluation": UNWATCHED | {"every": 1}}
    train(config | {"rounds": 2}, tmp_path, workers=0)
    (tmp_path / "state.safetensors").write_bytes(b"")
    assert train(config | {"rounds": 3}, tmp_path, workers=0)["round"].tolist() == [1, 2, 3]


def test_an_evaluation_that_time_cuts_short_is_stored_but_not_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("durbar.experiments.training.curve.EVALUATING", 1e-9)
    config = {"game": "tic_tac_toe", "rounds": 3, "self_play": {"positions": 64}, "evaluation": {"every": 1}}
    curve = train(config, tmp_path, workers=0)
    assert curve["games"][curve["round"] == 2].tolist() == [2]
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Round")]
    assert ["against past" in line for line in lines] == [False, False, True]


def test_an_opponent_whose_data_has_changed_is_played_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("keeper.py").write_text(
        "class Bot:\n"
        "    def __init__(self, game, seat, seed):\n        self.miss = int(open('mi' + 'ss').read())\n"
        "    def step(self, state):\n        return (state.past[0] + self.miss) % 4\n"
    )
    evaluation = {"opponents": ["keeper:Bot"], "games": 20, "simulations": 0}
    config = {"game": write_game(*OPEN), "rounds": 1, "self_play": {"positions": 64}, "evaluation": evaluation}
    rates = []
    for miss in "01":
        Path("miss").write_text(miss)
        rates.append(train(config, "out", workers=0)["win_rate"].iloc[-1])
    assert rates[1] - rates[0] == pytest.approx(0.5)  # it has lost every game in which it guesses


def test_a_compiled_game_with_luck_is_read_by_derived_features(tmp_path):
    train({"game": "ra(players=2)", "minutes": 0.01, "evaluation": UNWATCHED}, tmp_path / "two", workers=0)
    path = tmp_path / "two" / "network.safetensors"
    assert read_checkpoint(path).description.training["config"]["network"]["features"] == "derived"
    adapted = adapt("ra(players=2,head_start_0=1)", tmp_path / "on", agent=f"net(path={path})", rounds=1, workers=0)
    assert load_agent(adapted, playable("ra(players=2)").game).network.description.seat_inputs
    with pytest.raises(InputError, match="is for 2 players"):
        train({"game": "ra(players=3)", "network": {"start_from": str(path)}}, tmp_path / "three", workers=0)
    with pytest.raises(InputError, match='features = "derived"'):
        train({"game": "ra(players=2)", "network": {"start_from": str(path), "features": True}}, tmp_path, workers=0)


def test_a_search_that_loses_to_its_own_policy_gets_less_say(monkeypatch):
    monkeypatch.setattr("durbar.experiments.training.curve.LEAST_SECONDS", math.inf)
    monkeypatch.setattr("durbar.experiments.training.curve.CHECK_GAMES", 200)
    plan = read_plan({"game": "ra(players=2)", "minutes": 1})
    sound = load_agent("net(version=2)", plan.game.game).network
    *hidden, (weights, biases) = sound.layers
    perverse = replace(sound, layers=[*hidden, (weights * np.float32([-9, -9, 1]), biases)])
    with start_workers(0) as pool:
        kept, lowered = (Examiner(plan).sound_sharpness(pool, network) for network in (sound, perverse))
    assert kept == plan.config.search.sharpness > 4 * lowered
