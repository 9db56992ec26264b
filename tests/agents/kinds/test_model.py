"""A user's network as an agent: in tournaments, in the environment and as a bot."""

import sys
from pathlib import Path

import numpy as np
import pytest

from durbar.agents import BatchedEnvironment, make_agent, search
from durbar.engine import InputError, load_game
from durbar.experiments import BotError, load_table, run
from durbar.experiments.tournament import runner
from tests.playing import decision_near

GAME = "ra(players=2,ra_limit=3)"
NETWORK = """
import time
import numpy as np

calls = []

def load(game, path="w.npy", Flaw=""):
    calls.append("load")
    weights, seats = np.load(path), game.num_players()

    def evaluate(observations, legal):
        calls.append(len(set(observations.sum(axis=1).tolist())))
        logits = np.sin(observations.round(2) @ weights[: observations.shape[1], : legal.shape[1]])
        if Flaw == "rounding":  # as a matrix product may, but far more so
            logits += np.cos(len(legal) * np.arange(legal.shape[1]))
        if Flaw == "slow":
            time.sleep(1)
        if Flaw == "sometimes":
            logits[logits[:, 0] > 0.999] = np.nan
        return logits[:, : -1 if Flaw == "shape" else None], np.full((len(legal), seats), 1 / seats)

    return evaluate

class Stepper:
    def __init__(self, game, seat, seed):
        self.evaluate = load(game)
    def step(self, state):
        legal = np.array([state.legal_actions_mask()], bool)
        logits, _ = self.evaluate(np.array([state.observation_tensor()], np.float32), legal)
        return np.where(legal, logits, -9).argmax()
"""


@pytest.fixture(autouse=True)
def network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(NETWORK)
    np.save("w.npy", np.random.default_rng(0).normal(size=(500, 200)).astype(np.float32))


def play(spec, out, games=40, game=GAME, rival="heuristic", **config):
    agents = [{"name": "mine", "spec": spec}, rival]
    results = run({"game": game, "agents": agents, "games": games, **config}, out, workers=0)
    return results.drop(columns=["run_id", "agent_id"]), [
        list(actions) for actions in load_table(out, "actions")["actions"]
    ]


def mine():
    return sys.modules["mine"]


def test_a_model_plays_as_the_same_network_does_as_a_step_bot_but_in_batches():
    results, actions = play("model(evaluator=mine:load)", "batched", games=200)
    assert mine().calls.count("load") == 1 and max(mine().calls[1:]) > 30
    expected, stepped = play("mine:Stepper", "stepped", games=20)
    assert actions[:20] == stepped and results[:40].equals(expected)


@pytest.mark.parametrize("settings", ["sample=true", "simulations=6"])
def test_results_do_not_depend_on_the_batching(monkeypatch, settings):
    spec = f"model(evaluator=mine:load,Flaw=rounding,batch_rows=8,{settings})"
    together = play(spec, "together", games=12)
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 1)
    apart = play(spec, "apart", games=12)
    assert together[1] == apart[1] and together[0].equals(apart[0])
    assert together[1] != play("model(evaluator=mine:load,Flaw=rounding,batch_rows=8)", "greedy", games=12)[1]


def test_a_model_at_a_table_with_a_python_bot_and_in_a_game_with_no_compiled_rules():
    spec = "model(evaluator=mine:load)"
    assert play(spec, "a", 4, rival="mine:Stepper")[1] == play("mine:Stepper", "b", 4, rival=spec)[1]
    assert len(play(spec, "c", 4, "kuhn_poker", "random")[0]) == 8


def test_with_simulations_it_is_our_search():
    state = decision_near(game := load_game(GAME), 0.5)
    bot = make_agent("model(evaluator=mine:load,simulations=30)", game)
    assert bot.step(state) in search([state] * 20, mine().load(game), simulations=30).actions
    assert 20 < len(mine().calls) < 70


def test_sampling_follows_the_policy():
    Path("mine.py").write_text(
        "import numpy as np\n"
        "load = lambda game: lambda seen, legal: (np.log(1 + 2 * legal.cumsum(1)), np.zeros((len(legal), 2)))"
    )
    games = BatchedEnvironment(GAME, 4000)
    legal = np.flatnonzero(games.reset().legal[0])  # draw or invoke, with weights of 3 and 5
    drawn = games.suggest("model(evaluator=mine:load,sample=true)")
    assert len(legal) == 2 and np.mean(drawn == legal[1]) == pytest.approx(5 / 8, abs=0.025)


def test_a_model_is_an_opponent_in_the_environment():
    spec = "model(evaluator=mine:load)"
    seated, alone = BatchedEnvironment(GAME, 6, agents={0: spec}, seed=2), BatchedEnvironment(GAME, 6, seed=2)

    def first_results(games, policy):
        step, found = games.reset(), {}
        while len(found) < 6:
            step = games.step(policy(step))
            found = {row: step.scores[row].tolist() for row in np.flatnonzero(step.done)} | found
        return found

    by_hand = first_results(alone, lambda step: np.where(step.movers == 0, alone.suggest(spec), step.legal.argmax(1)))
    assert first_results(seated, lambda step: step.legal.argmax(1)) == by_hand


def test_a_fault_costs_only_the_games_that_it_spoils(monkeypatch):
    spec = "model(evaluator=mine:load,Flaw=sometimes,batch_rows=8)"
    with pytest.raises(BotError, match=r"mine, in seat . of game \d+ .* NaN"):
        play(spec, "stopped")
    results, _ = play(spec, "forfeits", on_fault="forfeit")
    clean, _ = play("model(evaluator=mine:load,batch_rows=8)", "clean")
    finished = results["status"] == "finished"
    assert 0 < finished.mean() < 1 and results["score"][finished].equals(clean["score"][finished])


@pytest.mark.parametrize(("flaw", "message"), [("shape", "of the shapes"), ("slow", "took more than 0.3 s")])
def test_a_faulty_model_is_named(flaw, message):
    with pytest.raises(BotError, match=message):
        play(f"model(evaluator=mine:load,Flaw={flaw})", "out", move_seconds=0.3)


@pytest.mark.parametrize(
    ("spec", "game", "message"),
    [
        ("model", GAME, "name the function"),
        ("model(evaluator=mine:lode)", GAME, "did you mean 'load'"),
        ("model(evaluator=mine:load,pth=w.npy)", GAME, "did you mean 'path'"),
        ("model(evaluator=mine:load,simulations=5)", "kuhn_poker", "needs compiled rules"),
    ],
)
def test_mistakes_are_named(spec, game, message):
    with pytest.raises(InputError, match=message):
        play(spec, "out", game=game, rival="random")


def test_a_configs_share_of_a_gpu_is_asked_of_the_workers(monkeypatch):
    asked, start = [], runner.start_workers
    monkeypatch.setattr(runner, "start_workers", lambda *arguments: asked.append(arguments[3]) or start(*arguments))
    play("model(evaluator=mine:load)", "out", games=2, gpus=0.25)
    assert asked == [0.25]
    with pytest.raises(InputError, match="whole GPUs"):
        play("model(evaluator=mine:load)", "out", gpus=1.5)


def test_retrained_weights_do_not_extend_a_run():
    play("model(evaluator=mine:load)", "out", games=2)
    np.save("w.npy", -np.load("w.npy"))
    with pytest.raises(InputError, match="a bot's source"):
        play("model(evaluator=mine:load)", "out", games=4)


@pytest.mark.parametrize(
    ("logits", "value", "message"),
    [
        (0, -0.6, "outside 0 to 1"),
        (0, 7, "outside 0 to 1"),
        (-np.inf, 0.5, "masked every"),
        (-1e9, 0.5, "masked every"),
    ],
)
def test_search_refuses_values_that_are_no_chances_and_a_mask_that_is_the_wrong_way_round(logits, value, message):
    def evaluator(observations, legal):
        return np.where(legal, logits, 0), np.full((len(legal), 2), value)

    with pytest.raises(InputError, match=message):
        search([decision_near(load_game("ra(players=2)"), 0.5)], evaluator, simulations=4)
