import numpy as np
import pytest

from durbar.agents.networks.checkpoint import Checkpoint, describe, feature_shapes, features_of
from durbar.agents.playing.appraiser import appraiser_for
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.games import any_game
from durbar.experiments import analyse, load_results, run
from tests.experiments.strategy.models import model
from tests.playing import decision_near
from tests.solved import pig


def test_luck_has_a_mean_of_zero_for_a_judge_of_nonsense(saved):
    """Over every outcome of one draw, weighted by its odds, exactly."""
    state, random = decision_near(load_game("ra(players=4)"), 0.4), np.random.default_rng(0)
    while not state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    ruleset = state.get_game().ruleset
    towers = [
        [(random.normal(size=shape), np.zeros(shape[1])) for shape in tower]
        for tower in feature_shapes(features_of(ruleset), [8], [8])
    ]
    judge = appraiser_for(
        load_agent(
            f"net(path={saved(Checkpoint(describe(any_game(state.get_game()), features=1), *towers))})",
            state.get_game(),
        )
    )
    outcomes, odds = zip(*state.chance_outcomes(), strict=True)
    brought = np.array([judge.luck(state.position, np.array([outcome]), 0) for outcome in outcomes])
    assert np.abs(brought).max() > 0.05 and np.array(odds) @ brought == pytest.approx(np.zeros(4), abs=1e-9)


def test_adjusted_win_rates_are_narrower(tmp_path):
    run({"game": "ra(players=4)", "agents": ["heuristic"], "games": 150}, tmp_path, workers=0)
    table = analyse(tmp_path, "luck")
    assert table["win_rate"].tolist() == pytest.approx(load_results(tmp_path).groupby("seat")["win"].mean().tolist())
    assert table["adjusted"].sum() == pytest.approx(1, abs=1e-4) and table["worth"].sum() > 1.3 * 4 * 150


def test_a_models_luck_has_a_mean_of_zero_too(tmp_path):
    state = decision_near(load_game("ra(players=3)"), 0.4)
    while not state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    judge = appraiser_for(load_agent(model("nonsense"), state.get_game()))
    outcomes, odds = zip(*state.chance_outcomes(), strict=True)
    brought = np.array([judge.luck(state.position, np.array([outcome]), 0) for outcome in outcomes])
    assert np.abs(brought).max() > 0.05 and np.array(odds) @ brought == pytest.approx(np.zeros(3), abs=1e-6)
    run({"game": "ra(players=3)", "agents": ["heuristic"], "games": 6}, tmp_path, workers=0)
    assert analyse(tmp_path, "luck", agent=model("nonsense"))["adjusted"].sum() == pytest.approx(1, abs=1e-4)


def test_the_solution_takes_nearly_all_the_luck_out_of_a_dice_race(tmp_path):
    """Between perfect players, every change in the chances comes from a roll."""
    run({"game": "pig(winscore=12)", "agents": ["optimal"], "games": 200}, tmp_path, workers=0)
    table = analyse(tmp_path, "luck")
    assert table["luck_share"].min() > 0.99
    assert table["adjusted"][0] == pytest.approx(pig.solve(12)[0][0, 0, 0, 0], abs=0.005)
