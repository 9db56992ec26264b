"""The conformance checks that only a game with a `Ruleset` can take."""

import ctypes
import json
from collections import Counter
from typing import Any
from xml.etree import ElementTree

import numpy as np

from durbar.engine.compiled import dtype_of
from durbar.engine.compiled.records import array_type
from durbar.engine.conformance.trial import Broken, Check, Trial
from durbar.engine.kernel import CHANCE, MAX_CHOICES, MAX_SEATS
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Labelled

DRAWS = 4000


def _uncompiled(trial: Trial) -> None:
    """The rules give the same answers compiled and in plain Python"""
    ruleset = trial.game.compiled()
    numbers, fractions = array_type(ctypes.c_int64, MAX_CHOICES)(), array_type(ctypes.c_double, MAX_CHOICES)()
    for index, (state, action) in enumerate(trial.steps()):
        position = state.position
        plain = ruleset.state_type.from_buffer_copy(before := bytes(position.state))
        if position.mover == CHANCE:
            count = ruleset.chance_outcomes.uncompiled(plain, ruleset.rules, numbers, fractions)
            _agree("chance_outcomes", numbers[:count], position.choices())
        elif action is not None:
            _agree(
                "legal_actions",
                numbers[: ruleset.legal_actions.uncompiled(plain, ruleset.rules, numbers)],
                position.choices(),
            )
        if action is None or index % 40 == 0:
            ruleset.standings.uncompiled(plain, ruleset.rules, fractions, numbers)
            _agree(
                "standings",
                [*fractions[: ruleset.players], *numbers[: ruleset.players]],
                np.ravel(position.standings()),
            )
            ruleset.observe.uncompiled(
                plain, ruleset.rules, index % ruleset.players, seen := ruleset.observation_type()
            )
            tensor = np.frombuffer(bytes(seen), np.float32)
            if tensor[ruleset.observation_size :].any():
                raise Broken("observe writes beyond observation_size, into memory that is not its own")
            _agree("observe", tensor[: ruleset.observation_size], position.observe(index % ruleset.players))
        if not before == bytes(plain) == bytes(position.state):
            raise Broken("an entry point other than apply has changed the state; the rest may only read it")
        if action is not None:
            ruleset.apply.uncompiled(plain, ruleset.rules, action)
            if bytes(plain) != bytes(state.child(action).position.state):
                raise Broken(f"apply leaves another state after {position.string(action)!r} when it is compiled")


def _agree(name: str, plain: Any, compiled: Any) -> None:
    if len(plain) != len(compiled) or not np.allclose(plain, compiled, atol=1e-5, equal_nan=True):
        raise Broken(f"{name} gives {list(plain)[:12]} in Python, and {list(compiled)[:12]} when it is compiled")


def _turns(trial: Trial) -> None:
    """Turns, periods and ranks keep to the contract"""
    ruleset, period, draws = trial.game.compiled(), 0, 0
    for state, action in trial.steps(20_000):
        position = state.position
        if (asked := ruleset.to_move(position.state, ruleset.rules)) != position.mover:
            raise Broken(
                f"apply returned {position.mover} as the mover, but to_move gives {asked}; return to_move(...)"
            )
        if position.period() < period:
            raise Broken(f"the period fell from {period} to {position.period()}; it may only rise")
        if position.mover == CHANCE and position.choices() != sorted(position.choices()):
            raise Broken(f"the chance outcomes {position.choices()[:12]} are not in ascending order")
        if (draws := draws + (position.mover == CHANCE)) > ruleset.max_chance_events:
            raise Broken(f"there have been more chance events than max_chance_events, {ruleset.max_chance_events:,}")
        period = position.period()
        if action is None:
            ranks, period, draws = position.standings()[1], 0, 0
            if any(rank != 1 + sum(other < rank for other in ranks) for rank in ranks) or max(ranks) > MAX_SEATS:
                raise Broken(f"the final ranks are {ranks}; each must be 1 more than the number of seats ahead of it")


def _sampling(trial: Trial) -> None:
    """Any sample_chance follows the stated odds"""
    from scipy.stats import chisquare

    ruleset, random, tested = trial.game.compiled(), Random(seed=1), {0, 1}
    for state, _ in trial.steps():
        if ruleset.sample_chance and len(odds := dict(state.chance_outcomes())) not in tested:
            tested.add(len(odds))
            drawn = Counter(ruleset.sample_chance(state.position.state, ruleset.rules, random) for _ in range(DRAWS))
            if strange := set(drawn) - set(odds):
                raise Broken(f"it drew the outcome {strange.pop()}, which chance_outcomes does not list")
            expected = np.array(list(odds.values())) * DRAWS / sum(odds.values())
            if chisquare([drawn[outcome] for outcome in odds], expected).pvalue < 1e-6:
                worst = max(odds, key=lambda outcome: abs(drawn[outcome] / DRAWS - odds[outcome]))
                raise Broken(
                    f"it drew the outcome {worst} {drawn[worst] / DRAWS:.1%} of the time, not {odds[worst]:.1%}"
                )


def _showing(trial: Trial) -> None:
    """Views, pictures, measures and tables are well formed"""
    ruleset, finals = trial.game.compiled(), []
    for index, (state, action) in enumerate(trial.steps()):
        if action is None or index % 200 == 0:
            try:
                json.dumps(state.view())
                ElementTree.fromstring(ruleset.draw(state.position.state) or "<svg/>")
            except (TypeError, ElementTree.ParseError) as error:
                raise Broken(f"view must give plain dicts, lists, strings and numbers, and draw SVG: {error}") from None
        finals += [bytes(state.position.state)] * (action is None)
    states, trial.said = np.frombuffer(b"".join(finals), dtype_of(ruleset.state_type)), []
    for name, column in ruleset.measures(states).items():
        if _shape(column) != (len(states), ruleset.players):
            raise Broken(f"the measure {name} has the shape {_shape(column)}, and must have (games, players)")
    for name in ruleset.table_names:
        if "game" not in (table := ruleset.table(name, states)) or len(set(map(_shape, table.values()))) > 1:
            raise Broken(f"the table {name} must have columns of one length, among them game")


def _shape(column: Any) -> tuple[int, ...]:
    return np.shape(column.codes if isinstance(column, Labelled) else column)


COMPILED_CHECKS: list[Check] = [_uncompiled, _turns, _sampling, _showing]
