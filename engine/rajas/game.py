"""Rajas of the Ganges as the rest of Durbar sees it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from durbar.engine.adapter.position import Position
from durbar.engine.aids import Aid, Proof
from durbar.engine.compiled import size_of
from durbar.engine.rajas import (
    aids,
    chance,
    components,
    legal,
    measures,
    observation,
    packing,
    picture,
    proof,
    rules,
    scoring,
    story,
    text,
    words,
)
from durbar.engine.rajas.levers import LEVERS
from durbar.engine.rajas.notation import RajasNotation
from durbar.engine.rajas.state import ACTIONS, MAX_PLAYERS, MAX_WORKERS, YIELD_TILE, Rules, State
from durbar.engine.rajas.terms import RajasTerms
from durbar.engine.ruleset import Columns, Ruleset

# Generous bounds on the decisions, or the chance events, of the set-up, of a turn's own action, and of a reward that
# comes once a game: at most 12 dice to pay or reroll, or 9 to make room for and take, and a chamber on top.
SET_UP_STEPS, TURN_STEPS, REWARD_STEPS = 128, 32, 48


class Rajas(Ruleset[State, Rules]):
    name = "rajas"
    title = "Rajas of the Ganges"
    version = 1
    player_counts = range(2, MAX_PLAYERS + 1)
    period_name = "round"
    levers = LEVERS
    parameter_type = components.Parameters
    state_type = State
    observation_type = observation.Observation

    set_up = chance.set_up
    to_move = rules.to_move
    legal_actions = legal.legal_actions
    chance_outcomes = chance.chance_outcomes
    sample_chance = chance.sample_chance
    apply = rules.apply
    standings = scoring.standings
    period = rules.period
    turn = rules.turn
    observe = observation.observe

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.components = self.read_components(components.Components)
        self.rules = packed = packing.pack(self.components, self.parameters)
        self.observation_size -= (MAX_PLAYERS - self.players) * size_of(observation.SeatObservation) // 4
        self._actions, self._outcomes = text.action_strings(self.components), text.outcome_strings(self.components)
        self.action_count = ACTIONS if packed.navaratnas else YIELD_TILE
        self.outcome_count = len(self._outcomes)
        rewards = (
            packed.final_space + packed.yield_count + packed.fame_track.bonus_count + packed.money_track.bonus_count
        )
        steps = packed.round_limit * MAX_WORKERS * TURN_STEPS + rewards * REWARD_STEPS
        self.max_decisions = self.max_chance_events = SET_UP_STEPS + self.players * steps

    @property
    def notation(self) -> RajasNotation:
        return RajasNotation(self.components, self.rules)

    @property
    def terms(self) -> RajasTerms:
        return RajasTerms(self.components, self.rules)

    def add_points(self, state: State, seat: int, points: int) -> None:
        state.players[seat].head_start += points

    def action_string(self, state: State, action: int) -> str:
        return self._actions[action]

    def outcome_string(self, state: State, outcome: int) -> str:
        return self._outcomes[outcome]

    def describe(self, state: State) -> str:
        return text.describe(self.view(state), self.components)

    def view(self, state: State) -> dict[str, Any]:
        return text.view(state, self.rules, self.components)

    def draw(self, state: State) -> str:
        legal = Position(self, state).decisions()
        return picture.Picture(state, self.rules, self.components, legal).draw(stand_in=bool(self.caveat))

    def prompt(self, state: State) -> str:
        return words.prompt(state, self.components, self.view(state))

    def label(self, state: State, action: int) -> str:
        return words.label(state, self.components, action)

    def explain(self, state: State, action: int) -> str:
        return aids.explain(state, self.rules, self.components, action)

    def aids(self, state: State) -> list[Aid]:
        return aids.aids(state, self.rules, self.components, self.initial_state, self.view(state), self.seat_names)

    def mover_name(self, state: State, mover: int) -> str:
        return story.mover(state, self.seat_names)

    def tell(self, before: State, action: int, after: State) -> list[str]:
        return story.Story(self.rules, self.components, self.seat_names).tell(before, action, after)

    def measures(self, states: np.ndarray) -> Columns:
        return measures.measures(states, self.rules)

    @cached_property
    def caveat(self) -> str:
        return proof.caveat(self.components)

    def proof(self) -> Proof:
        return proof.proof(self.components)
