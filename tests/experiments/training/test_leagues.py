"""Training that reads features: leagues, and adapting to a variant."""

import json

import pytest
from tensorboardX.proto.event_pb2 import Event

from durbar.agents.networks.checkpoint import read_checkpoint
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game
from durbar.experiments import adapt, advise, run, train, win_rates
from durbar.experiments.tournament.duels import duel
from durbar.experiments.training.plan import read_plan
from tests.playing import decision_near

TINY = {
    "game": "ra(players=3)",
    "rounds": 6,
    "warm_start": 1,
    "network": {"features": True, "hidden": [8], "policy": [8]},
    "self_play": {"tasks": 1, "positions": 256, "opponents": ["baseline", "past"], "opponent_share": 0.5},
    "learner": {"batch": 64, "buffer": 2000},
    "evaluation": {"opponents": ["heuristic"], "every": 2, "games": 12, "simulations": 0},
}


def scalars(path):
    """An event file is a series of a length, its checksum, a message and its checksum."""
    data, found = path.read_bytes(), {}
    while data:
        length = int.from_bytes(data[:8], "little")
        event, data = Event.FromString(data[12 : 12 + length]), data[16 + length :]
        found |= {(value.tag, event.step): value.simple_value for value in event.summary.value}
    return found


def test_a_league_run_leaves_events_and_is_evaluated_again_when_asked_anew(tmp_path):
    curve = train(TINY, tmp_path, workers=0)
    events = scalars(tmp_path / "tensorboard" / "events.out.tfevents.0000000006")
    assert events["win_rate/heuristic", 6] == pytest.approx(curve["win_rate"].iloc[-1])
    assert events["loss/policy", 6] == pytest.approx(curve["policy_loss"].iloc[-1])
    changed = {"opponents": ["random", "baseline"], "every": 2, "games": 30, "simulations": 2}
    train(TINY | {"rounds": 4, "evaluation": changed}, tmp_path, workers=0)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [(row["round"], row["opponent"], row["games"]) for row in summary["evaluation"]] == [
        (6, "random", 30),
        (6, "baseline", 30),
    ]
    assert summary["config"]["rounds"] == 6 and summary["config"]["evaluation"] == changed


def test_starting_from_the_shipped_network_takes_its_shape_and_recipe():
    plan = read_plan(
        {
            "game": "ra(players=4,track_size=6)",
            "rounds": 1,
            "network": {"start_from": "net"},
            "self_play": {"keep": 0.5},
        }
    )
    recipe = read_checkpoint(plan.start_from).description.training["config"]
    assert plan.config.network.features and plan.config.network.hidden == recipe["network"]["hidden"]
    assert (plan.config.self_play.keep, plan.config.self_play.trace) == (0.5, recipe["self_play"]["trace"])
    assert not plan.config.self_play.opponents


def test_a_wider_network_starts_as_the_one_that_it_grows_from(tmp_path):
    """With a learning rate of next to nothing, it must give the same advice."""
    narrow = {"features": True, "hidden": [8, 4], "policy": [8, 4]}
    train(TINY | {"network": narrow}, tmp_path / "narrow", workers=0)
    wide = {"start_from": str(tmp_path / "narrow/network.safetensors"), "hidden": [12, 7], "policy": [8, 9]}
    changes = {"rounds": 1, "warm_start": 0, "network": wide, "learner": {"learning_rate": 1e-12}}
    train(TINY | changes, tmp_path / "wide", workers=0)
    assert read_checkpoint(tmp_path / "wide/network.safetensors").layers[1][0].shape == (2 * 12, 7)
    state = decision_near(load_game(TINY["game"]), 0.3)
    old, new = (advise(state, f"net(path={tmp_path / name}/network.safetensors)") for name in ("narrow", "wide"))
    assert old["prior"].std() > 0 and new[["prior", "win"]].to_numpy() == pytest.approx(
        old[["prior", "win"]].to_numpy(), abs=1e-4
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": "vault", "warm_start": 0}, "vault has no playbook with features"),
        (
            {"game": "vault", "warm_start": 0, "network": {}, "self_play": {"head_starts": 5}},
            "head_starts: vault has no add_points",
        ),
        ({"network": {"features": True, "advice": True}}, "advice: such networks still play"),
        ({"self_play": {"opponents": ["nobody"]}}, "self_play, opponents: unknown agent"),
        ({"game": "ra", "network": {"start_from": "net", "hidden": [3]}}, r"needs network.hidden = \[\d+, \d+\], or"),
    ],
)
def test_a_bad_league_is_refused(vault, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(TINY | changes, tmp_path / "out", workers=0)


@pytest.mark.long
def test_the_advice_to_adapt_names_the_member(tmp_path):
    run({"game": "ra(track_size=6)", "agents": ["net(member=2,simulations=0)"], "games": 4}, tmp_path, workers=0)
    assert "--out DIR --agent 'net(member=2)'" in (tmp_path / "summary.json").read_text()


@pytest.mark.long
def test_a_short_adaptation_to_long_games_does_no_harm(tmp_path):
    adapted = adapt("maharaja", tmp_path / "network", rounds=40, seed=21, workers=0).replace(")", ",simulations=0)")
    agents = [{"name": "new", "spec": adapted}, "net(simulations=0)"]
    config = {"game": "maharaja", "agents": agents, "games": 4000, "schedule": "gauntlet"}
    results = run(config, tmp_path / "games", workers=0)
    assert win_rates(results).loc["new", "win_rate"] > 0.23


def test_an_adapted_network_knows_its_variant_and_beats_its_old_self(tmp_path):
    changes = {"gold": -6, "most_pharaohs": -5, "most_suns": -5, "fewest_suns": 5}
    game = load_game("ra(players=4)", {"components": {"extends": "ra", "scoring": changes}})
    new = load_agent(adapt(game, tmp_path, rounds=40, workers=0).replace(")", ",simulations=0)"), game)
    old = load_agent("net(simulations=0)", game)
    assert new.knows_variant and not old.knows_variant
    assert duel(new, old, 2000, [5]).win_rate()[1] > 0.3
