"""Hog, a dice race: roll as often as you dare, then hold to bank the total. A 1 loses it and ends your turn."""

from collections.abc import Mapping
from typing import Any

import pyspiel
from pydantic import Field

from durbar.engine import ruleset
from durbar.engine.compiled import Array, Bool, Float32, Int8, Int16, Record, array, entry, rule
from durbar.engine.kernel import CHANCE, TERMINAL

MAX_PLAYERS, MAX_TURNS = 5, 1000  # the limit on turns is what makes every game end
ROLL, HOLD = range(2)


class Parameters(ruleset.Parameters):
    players: int = Field(2, ge=2, le=MAX_PLAYERS, description="Number of players")
    goal: int = Field(100, ge=1, le=1000, description="Points that win")
    head_start_0: int = ruleset.head_start(0)
    head_start_1: int = ruleset.head_start(1)
    head_start_2: int = ruleset.head_start(2)
    head_start_3: int = ruleset.head_start(3)
    head_start_4: int = ruleset.head_start(4)


class Rules(Record):
    players: Int8
    goal: Int16


class State(Record):
    turns: Int16
    rolling: Bool
    over: Bool
    total: Int16
    scores: Array[Int16] = array(MAX_PLAYERS)


class Observation(Record):
    total: Float32
    scores: Array[Float32] = array(MAX_PLAYERS)  # the observer's first


@entry
def set_up(state: State, rules: Rules) -> None:
    """A state of all zeros is the start."""


@entry
def to_move(state: State, rules: Rules) -> int:
    if state.over:
        return TERMINAL
    return CHANCE if state.rolling else state.turns % rules.players


@entry
def period(state: State, rules: Rules) -> int:
    return 1 + state.turns // rules.players


@entry
def legal_actions(state: State, rules: Rules, actions: Array[int]) -> int:
    if state.scores[state.turns % rules.players] + state.total >= rules.goal:
        actions[0] = HOLD
        return 1
    actions[0], actions[1] = ROLL, HOLD
    return 2


@entry
def chance_outcomes(state: State, rules: Rules, outcomes: Array[int], odds: Array[float]) -> int:
    for face in range(6):
        outcomes[face], odds[face] = face, 1 / 6
    return 6


@entry
def apply(state: State, rules: Rules, action: int) -> int:
    if state.rolling and action > 0:
        state.total += action + 1
    elif state.rolling or action == HOLD:
        end_turn(state, rules, 0 if state.rolling else state.total)
    state.rolling = not state.rolling and action == ROLL
    return to_move(state, rules)


@rule
def end_turn(state: State, rules: Rules, banked: int) -> None:
    seat = state.turns % rules.players
    state.scores[seat] += banked
    state.total = 0
    state.over = state.scores[seat] >= rules.goal or state.turns + 1 == MAX_TURNS
    state.turns += not state.over


@entry
def standings(state: State, rules: Rules, scores: Array[float], ranks: Array[int]) -> None:
    for seat in range(rules.players):
        scores[seat], ranks[seat] = state.scores[seat], 1
        for rival in range(rules.players):
            ranks[seat] += state.scores[rival] > state.scores[seat]


@entry
def observe(state: State, rules: Rules, seat: int, seen: Observation) -> None:
    seen.total = state.total / rules.goal
    for place in range(rules.players):
        seen.scores[place] = state.scores[(seat + place) % rules.players] / rules.goal


class Hog(ruleset.Ruleset[State, Rules]):
    name, title, version, period_name = "hog", "Hog", 1, "round"
    player_counts = range(2, MAX_PLAYERS + 1)
    parameter_type, state_type, observation_type = Parameters, State, Observation

    set_up, to_move, period, apply = set_up, to_move, period, apply
    legal_actions, chance_outcomes, standings, observe = legal_actions, chance_outcomes, standings, observe

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.rules = Rules(players=self.players, goal=self.parameters.goal)
        self.action_count, self.outcome_count = 2, 6
        self.max_decisions = self.max_chance_events = MAX_TURNS * (self.parameters.goal + 1)

    def add_points(self, state: State, seat: int, points: int) -> None:
        state.scores[seat] += points

    def action_string(self, state: State, action: int) -> str:
        return ("roll", "hold")[action]

    def outcome_string(self, state: State, outcome: int) -> str:
        return f"die {outcome + 1}"

    def view(self, state: State) -> dict[str, Any]:
        scores = list(state.scores)[: self.players]
        return {"turns": state.turns, "rolling": state.rolling, "total": state.total, "scores": scores}

    def describe(self, state: State) -> str:
        return ", ".join(f"{key} {value}" for key, value in self.view(state).items())


class Timid:
    """Holds as soon as the turn's total reaches `limit`."""

    def __init__(self, game: pyspiel.Game, seat: int, seed: int, limit: int = 20) -> None:
        self.limit = limit

    def step(self, state: pyspiel.State) -> int:
        return HOLD if state.view()["total"] >= self.limit else ROLL
