"""Maharaja as the rest of Durbar sees it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from durbar.engine.adapter.position import Position
from durbar.engine.aids import Aid, Proof
from durbar.engine.compiled import size_of
from durbar.engine.maharaja import aids, components, dice, measures, observation, proof, rules, scoring, story
from durbar.engine.maharaja.levers import LEVERS
from durbar.engine.maharaja.notation import MaharajaNotation
from durbar.engine.maharaja.packing import pack
from durbar.engine.maharaja.picture import Picture
from durbar.engine.maharaja.state import COLOURS, EDGE, PLACE, SEATS, Rules, State
from durbar.engine.maharaja.terms import MaharajaTerms
from durbar.engine.maharaja.text import Narrator
from durbar.engine.ruleset import Columns, Ruleset


class Maharaja(Ruleset[State, Rules]):
    name = "maharaja"
    title = "Pre-Gunpowder Maharaja"
    version = 1
    player_counts = range(SEATS, SEATS + 1)
    period_name = "turn"
    table_names = tuple(measures.TABLES)
    levers = LEVERS
    parameter_type = components.Parameters
    state_type = State
    observation_type = observation.Observation

    set_up = rules.set_up
    to_move = rules.to_move
    legal_actions = rules.legal_actions
    chance_outcomes = rules.chance_outcomes
    apply = rules.apply
    standings = scoring.standings
    period = rules.period
    turn = rules.turn
    observe = observation.observe

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.components = scenario = self.read_components(components.Components)
        self.rules = packed = pack(scenario, self.parameters)
        self.narrator = Narrator(scenario, packed)
        self.observation_size -= (EDGE - packed.place_count) * size_of(observation.PlaceObservation) // 4
        self.action_count = PLACE + packed.place_count
        self.outcome_count = dice.OUTCOMES
        # MH-93.
        majors = sum(arrival.major and arrival.turn <= packed.last_turn for arrival in scenario.arrivals)
        phases = packed.last_turn * packed.nation_count + majors
        pieces = sum(nation.counters + nation.factories for nation in scenario.nations)
        self.max_decisions = phases * (201 + 220 + 100 + 20 + 4 * pieces) + max(2000, 100 * packed.event_count)
        self.max_chance_events = phases * 2 * (220 + pieces)

    @property
    def notation(self) -> MaharajaNotation:
        return MaharajaNotation(self.components, self.rules)

    @property
    def terms(self) -> MaharajaTerms:
        return MaharajaTerms(self.components, self.rules)

    def add_points(self, state: State, seat: int, points: int) -> None:
        state.scores[seat] += 2 * points

    def action_string(self, state: State, action: int) -> str:
        return self.narrator.action_string(state, action)

    def outcome_string(self, state: State, outcome: int) -> str:
        return f"hits {outcome}"

    def describe(self, state: State) -> str:
        return self.narrator.describe(state)

    def view(self, state: State) -> dict[str, Any]:
        return self.narrator.view(state)

    def draw(self, state: State) -> str:
        return Picture(self.components, self.rules).draw(state, Position(self, state).decisions())

    def prompt(self, state: State) -> str:
        return aids.prompt(state, self.narrator)

    def explain(self, state: State, action: int) -> str:
        return aids.explain(state, self.components, self.narrator, action)

    def aids(self, state: State) -> list[Aid]:
        return aids.aids(state, self.components, self.narrator, self.initial_state, self.head_starts)

    def mover_name(self, state: State, mover: int) -> str:
        return story.mover(state, self.narrator)

    def tell(self, before: State, action: int, after: State) -> list[str]:
        return story.Story(self.narrator).tell(before, action, after)

    def measures(self, states: np.ndarray) -> Columns:
        return measures.measures(states, self.rules)

    def table(self, name: str, states: np.ndarray) -> Columns:
        return measures.TABLES[name](states, self.components, self.rules)

    @property
    def caveat(self) -> str:
        return proof.caveat(self.components)

    def proof(self) -> Proof:
        start, scenario = self.initial_state, self.components
        drawn = {"The map, as the game starts": Picture(scenario, self.rules).draw(start, set())}
        tables = [aid for aid in self.aids(start) if aid.title not in ("Points", "Rules")]
        return Proof(proof.totals(scenario), proof.stand_ins(scenario), proof.HOW, drawn, tables)

    @property
    def seat_names(self) -> list[str]:
        return list(COLOURS)
