"""Training a user's own architecture."""

import shutil
from pathlib import Path

import pytest

from durbar.agents import make_agent
from durbar.agents.networks.checkpoint import read_checkpoint
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game
from durbar.experiments import adapt, advise, run, train
from tests.experiments.tables.kinds import ROOT, contents, durbar

MODEL = """
import jax
import jax.numpy as jnp

def make(game, width=16):
    hides = game.get_type().provides_information_state_tensor and "poker" in str(game)
    inputs = game.information_state_tensor_size() if hides else game.observation_tensor_size()
    actions, seats = game.num_distinct_actions(), game.num_players()

    def init(key):
        layers = jax.random.normal(key, (inputs, width)) / inputs**0.5, jnp.zeros((width, actions + seats))
        return {"layers": layers, "bias": jnp.zeros(width), "cut": actions}

    def apply(weights, observations):
        head = jnp.tanh(observations @ weights["layers"][0] + weights["bias"]) @ weights["layers"][1]
        return head[:, : weights["cut"]], head[:, weights["cut"] :]

    return init, apply
"""
NET = "net(path=out/network.safetensors)"
RETURN = 'return head[:, : weights["cut"]], head[:, weights["cut"] :]'


def config(game, rounds=2, **more):
    small = {"self_play": {"tasks": 1, "positions": 64}, "evaluation": {"opponents": ["random"], "games": 4}}
    return {"game": game, "rounds": rounds, "network": {"model": "mine:make(width=32)"}} | small | more


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MODEL)


def policy(spec, game, *actions):
    state = (loaded := load_game(game)).new_initial_state()
    for action in actions:
        state.apply_action(action)
    return load_agent(spec, loaded).without_search().opinion(state, 0)[0].tolist()


def test_it_learns_though_the_tensor_does_not_say_whose_turn_it_is():
    game = "pig(winscore=6,horizon=60)"
    train(config(game, 60, self_play={"tasks": 1, "positions": 512}, learner={"learning_rate": 0.01}), "out", workers=0)
    assert len(read_checkpoint(Path("out/network.safetensors")).weights) == 2
    quick = "net(path=out/network.safetensors,simulations=0)"
    results = run(
        {"game": game, "agents": [quick, "optimal"], "games": 600, "schedule": "gauntlet"}, "trial", workers=0
    )
    assert results.groupby("agent")["win"].mean()[quick] > 0.42


@pytest.mark.long
def test_with_hidden_hands_it_learns_to_call_with_the_king_and_fold_the_jack():
    train(config("kuhn_poker", 60, self_play={"tasks": 1, "positions": 512}), "out", workers=0)
    assert policy(NET, "kuhn_poker", 0, 2, 1)[1] > 0.8 > 0.2 > policy(NET, "kuhn_poker", 2, 0, 1)[1]


def test_a_network_plays_as_it_was_trained_after_its_model_is_edited_or_removed():
    train(config("tic_tac_toe"), "out", workers=0)
    before, stored = policy(NET, "tic_tac_toe", 4), contents("out")
    assert Path("out/bots/mine.py").read_text() == MODEL
    Path("mine.py").write_text(MODEL.replace("tanh", "sin"))
    with pytest.raises(InputError, match="a change in the model"):
        train(config("tic_tac_toe", 3), "out", workers=0)
    assert contents("out") == stored
    Path("mine.py").write_text(MODEL)
    assert train(config("tic_tac_toe", 3), "out", workers=0)["round"].max() == 3
    Path("mine.py").unlink()
    assert policy("net(path=out/networks/round-000002.safetensors)", "tic_tac_toe", 4) == before
    adapted = adapt("tic_tac_toe", "more", agent=NET, rounds=1, workers=0)
    assert policy(adapted, "tic_tac_toe", 4) != policy(NET, "tic_tac_toe", 4)


def test_the_code_in_a_strangers_network_runs_only_with_consent(monkeypatch, tmp_path):
    Path("mine.py").write_text(MODEL + "\nimport os; os.mkdir('ran') if os.path.exists('watch') else None")
    train(config("tic_tac_toe"), "out", workers=0)
    run({"game": "tic_tac_toe", "agents": [NET], "games": 2, "record_actions": 0}, "played", workers=0)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    monkeypatch.setattr("durbar.agents.networks.model._models", {})
    Path("mine.py").rename("watch")
    for line in "replay played 0", "play tic_tac_toe --agent 'net(path=out/network.safetensors)'":
        with pytest.raises(InputError, match=r"code that you have not run before \(mine:make"):
            durbar(line)
    with pytest.raises(InputError, match=r"durbar trust .*out/network"):
        train(config("tic_tac_toe", network={"start_from": "out/network.safetensors"}), "more", workers=0)
    assert not Path("ran").exists()
    assert durbar("replay played 0 --trust")
    durbar("trust out/network.safetensors")
    game = load_game("tic_tac_toe")
    assert make_agent(NET, game).step(game.new_initial_state()) in range(9)


@pytest.mark.long
def test_a_compiled_game_trains_on_ray_as_here_and_its_network_advises():
    shutil.copy(ROOT / "examples/hog/hog.py", ".")
    league = {"tasks": 2, "positions": 64, "opponents": ["past", "mcts(simulations=2)"]}
    for out, workers in ("out", 0), ("far", 2):
        train(config("hog:Hog(goal=8)", self_play=league), out, workers=workers)
    here, far = (read_checkpoint(Path(out, "network.safetensors")).weights for out in ("out", "far"))
    assert len(here) == 1
    assert all(values == pytest.approx(far[0][path], abs=1e-5) for path, values in here[0].items())
    state = load_game("hog:Hog(goal=8)").new_initial_state()
    while len(state.legal_actions()) < 2 or state.is_chance_node():
        state.apply_action(state.legal_actions()[-1])
    assert advise(state, NET, rollouts=4)["win"].between(0, 1).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import jax\n", "import flux\n", "importing mine failed: ModuleNotFoundError.*line 2"),
        ("width=16", "depth=16", "making it failed: TypeError.*width"),
        ("return init, apply", "return apply", "not the two functions"),
        (
            "(inputs, width)",
            "(inputs + 1, width)",
            r"observations of the shape \(64, 27\), failed: TypeError.*mine.py, line",
        ),
        (RETURN, "return head", r"of the shapes \(64, 9\) and \(64, 2\)"),
        (RETURN, "return head[:, :9], head[:, 9]", r"not \[\(64, 9\), \(64,\)\]"),
        ("jnp.zeros(width)", "jnp.full(width, jnp.nan)", "init gave NaN.*bias"),
        (RETURN, "return head[:, :9] / 0, head[:, 9:]", "apply gave NaN"),
        (RETURN, "return jnp.sqrt(head[:, :9]), head[:, 9:]", "the gradient .* is NaN"),
        (RETURN, "return head[:, :9] + observations[:, :9].mean(0), head[:, 9:]", "depends on the others"),
        (
            "    actions,",
            "    open('sizes' + '.txt').close()\n    actions,",
            "reads .*sizes.txt, which would not travel",
        ),
    ],
)
def test_a_models_mistake_is_named_before_anything_is_written(old, new, message):
    Path("mine.py").write_text(MODEL.replace(old, new))
    Path("sizes.txt").touch()
    with pytest.raises(InputError, match=message) as refusal:
        train(config("tic_tac_toe"), "out", workers=0)
    assert "\n" not in str(refusal.value)
    assert not Path("out").exists()
