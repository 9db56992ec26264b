"""Ra as the rest of Durbar sees it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from durbar.engine.adapter.position import Position
from durbar.engine.aids import Aid, Proof, Total
from durbar.engine.compiled import bit_count, highest_bit, size_of
from durbar.engine.inputs import read_toml
from durbar.engine.ra import aids, components, measures, observation, packing, picture, rules, scoring, story, text
from durbar.engine.ra.editor import RaEditor
from durbar.engine.ra.levers import LEVERS
from durbar.engine.ra.notation import RaNotation
from durbar.engine.ra.state import BID, DEAL, EPOCHS, GOD, MAX_PLAYERS, RA, Rules, State
from durbar.engine.ra.terms import RaTerms
from durbar.engine.ruleset import Columns, Ruleset


class Ra(Ruleset[State, Rules]):
    name = "ra"
    title = "Ra"
    version = 1
    player_counts = range(2, MAX_PLAYERS + 1)
    period_name = "epoch"
    levers = LEVERS
    parameter_type = components.Parameters
    state_type = State
    observation_type = observation.Observation

    set_up = rules.set_up
    to_move = rules.to_move
    legal_actions = rules.legal_actions
    chance_outcomes = rules.chance_outcomes
    sample_chance = rules.sample_chance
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
        suns, tiles = sum(packed.sun_sets), sum(packed.bag)
        self.action_count = BID + max(highest_bit(suns), packed.center_sun) + 1
        self.outcome_count = DEAL + packed.deal_count
        self.max_chance_events = 1 + tiles
        # RA-47: an auction follows a Ra tile, or else uses up a sun or a full track. A tile is discarded at most once.
        invocations = EPOCHS * bit_count(suns) + tiles // packed.track_size
        auctions = invocations + packed.bag[RA]
        self.max_decisions = 2 * tiles + invocations + self.players * auctions + 2 * packed.bag[GOD]

    @property
    def notation(self) -> RaNotation:
        return RaNotation(self.rules)

    @property
    def terms(self) -> RaTerms:
        return RaTerms()

    @property
    def editor(self) -> RaEditor:
        return RaEditor(self.rules)

    def add_points(self, state: State, seat: int, points: int) -> None:
        state.players[seat].score += points

    def action_string(self, state: State, action: int) -> str:
        return text.action_string(action)

    def outcome_string(self, state: State, outcome: int) -> str:
        return text.outcome_string(self.rules, outcome)

    def describe(self, state: State) -> str:
        return text.describe(state, self.rules)

    def view(self, state: State) -> dict[str, Any]:
        return text.view(state, self.rules)

    def draw(self, state: State) -> str:
        return picture.draw(state, self.rules, Position(self, state).decisions())

    def prompt(self, state: State) -> str:
        return text.headline(state)

    def explain(self, state: State, action: int) -> str:
        return aids.explain(state, self.rules, action)

    def aids(self, state: State) -> list[Aid]:
        return aids.aids(state, self.rules, self.initial_state, self.head_starts, self.seat_names, bool(self.edits))

    def proof(self) -> Proof:
        """The built-in file is the rulebook's."""
        own, printed = self.components.tiles, read_toml(self.builtin_components())["tiles"]
        totals = [Total("tiles", sum(own.values()), sum(printed.values()))]
        totals += (Total(f"{tile} tiles".replace("_", " "), own[tile], printed[tile]) for tile in printed)
        setups = [tuple(setup.model_dump().values()) for setup in self.components.setups]
        scoring = [aid for aid in self.aids(self.initial_state) if aid.title == "Scoring"]
        return Proof(totals, tables=[Aid("Set-ups", ("Players", "Ra limit", "Center sun", "Suns"), setups), *scoring])

    def tell(self, before: State, action: int, after: State) -> list[str]:
        return story.Story(self.rules, self.seat_names).tell(before, action, after)

    def measures(self, states: np.ndarray) -> Columns:
        return measures.measures(states, self.rules)
