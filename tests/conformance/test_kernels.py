"""Every game keeps the contract of `Ruleset`, compiled and uncompiled alike."""

import ctypes
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import chisquare

from durbar.engine.compiled import dtype_of
from durbar.engine.compiled.records import array_type
from durbar.engine.kernel import CHANCE, MAX_CHOICES
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Labelled
from tests.playing import decision_near, random_game, random_history


def test_uncompiled_rules_with_checked_stores_give_the_same_bytes(game):
    ruleset, state = game.ruleset, game.new_initial_state()
    plain, found = ruleset.state_type(), array_type(ctypes.c_int64, MAX_CHOICES)()
    ruleset.set_up.uncompiled(plain, ruleset.rules)
    for seat, points in enumerate(ruleset.head_starts):
        ruleset.add_points(plain, seat, points)
    for index, action in enumerate(random_history(game, 1)):
        if not state.is_chance_node():
            assert found[: ruleset.legal_actions.uncompiled(plain, ruleset.rules, found)] == state.legal_actions()
        if index % 40 == 0:
            seen = ruleset.observation_type()
            ruleset.observe.uncompiled(plain, ruleset.rules, 1, seen)
            tensor = np.frombuffer(bytes(seen), np.float32)
            assert tensor[: ruleset.observation_size] == pytest.approx(state.position.observe(1), abs=1e-5)
            assert not tensor[ruleset.observation_size :].any()
        state.apply_action(action)
        assert ruleset.apply.uncompiled(plain, ruleset.rules, action) == state.current_player()
        assert bytes(plain) == bytes(state.position.state)


def test_choices_are_ascending_and_within_the_stated_sizes(game):
    ruleset, movers, periods = game.ruleset, Counter(), []
    for state in random_game(game, 2):
        choices = state.legal_actions()
        assert choices == sorted(set(choices))
        assert bool(choices) != state.is_terminal()
        assert ruleset.to_move(state.position.state, ruleset.rules) == state.current_player()
        if state.is_chance_node():
            odds = [chance for _, chance in state.chance_outcomes()]
            assert sum(odds) == pytest.approx(1) and min(odds) > 0 and choices[-1] < ruleset.outcome_count
        elif choices:
            assert choices[-1] < ruleset.action_count
        movers[state.current_player() == CHANCE] += 1
        periods.append(state.position.period())
    assert periods == sorted(periods) and periods[-1] >= 1
    assert movers[True] <= ruleset.max_chance_events and movers[False] <= ruleset.max_decisions


def test_sampled_chance_follows_the_stated_odds(one_per_game):
    ruleset, random, tested = one_per_game.ruleset, Random(seed=1), set()
    if ruleset.sample_chance is None:
        pytest.skip("chance is sampled from the stated odds themselves")
    for state in random_game(one_per_game, 3):
        odds = dict(state.chance_outcomes())
        if len(odds) > 1 and len(odds) not in tested:
            tested.add(len(odds))
            drawn = Counter(ruleset.sample_chance(state.position.state, ruleset.rules, random) for _ in range(4000))
            assert set(drawn) <= set(odds)
            assert chisquare([drawn[outcome] for outcome in odds], [4000 * p for p in odds.values()]).pvalue > 1e-4
    assert tested


def test_measures_and_tables_have_the_stated_shapes(game):
    ruleset = game.ruleset
    finals = [[*random_game(game, seed)][-1] for seed in range(2)]
    states = np.frombuffer(b"".join(bytes(state.position.state) for state in finals), dtype_of(ruleset.state_type))

    def shapes(columns):
        return {(column.codes if isinstance(column, Labelled) else column).shape for column in columns.values()}

    assert shapes(ruleset.measures(states)) == {(2, ruleset.players)}
    for name in ruleset.table_names:
        table = ruleset.table(name, states)
        assert shapes(table) == {table["game"].shape} and set(table["game"]) == {0, 1}


def test_the_picture_is_well_formed(game):
    if game.ruleset.draw(game.new_initial_state().position.state) is None:
        pytest.skip("this game has no picture")
    for state in game.new_initial_state(), decision_near(game, 0.6), [*random_game(game, 1)][-1]:
        assert ElementTree.fromstring(state._repr_svg_()).tag == "{http://www.w3.org/2000/svg}svg"
