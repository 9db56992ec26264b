"""The answers of a script."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from durbar.engine import kernel
from durbar.engine.events import Whisper, listed
from durbar.engine.games.interface import AnyGame, Dealer
from durbar.engine.script import quick, showing, survey
from durbar.engine.script.openspiel import ScriptedGame, ScriptedState


class ScriptGame(AnyGame):
    """A game that is written as a `Script`. Its periods are its turns."""

    game: ScriptedGame
    has_points = has_private_views = True

    def __init__(self, game: ScriptedGame) -> None:
        super().__init__(game)
        self.lowest_wins = game.variant.lowest_wins

    @cached_property
    def objective(self) -> str:
        return self.game.variant.objective

    @property
    def head_starts(self) -> list[int]:
        return self.game.variant.head_starts

    @property
    def points_are_public(self) -> bool:  # type: ignore[override]
        return not self.game.leaks.points

    @property
    def input_names(self) -> list[str]:
        """Of the observation tensor. Variants give the same name to an input that means the same."""
        return self.game.inputs.names

    @property
    def action_names(self) -> list[str]:
        return self.game.survey.choices.names

    def dealer(self, seed: int) -> Dealer:
        luck = quick.stream(seed)

        def deal(state: ScriptedState) -> int:
            _, options, weights, _ = state.play.request
            self.game.menu(state.play)  # refuses unsound options
            return self.game.survey.outcomes.number(options, survey.draw(options, weights, next(luck) / quick.SPAN))

        return deal

    def scores(self, state: ScriptedState) -> list[float]:
        return state.scores()

    def standings(self, state: ScriptedState) -> tuple[list[float], list[int]]:
        return state.play.standings()

    def trace(self, actions: Sequence[int]) -> tuple[list[tuple[list[float], list[int]]], list[dict[str, int]]]:
        return quick.trace(self.game, actions)

    def period(self, state: ScriptedState) -> int:
        return max(state.play.turn, 1)

    def play_aloud(self, state: ScriptedState, action: int) -> tuple[str, list[str]]:
        known, points = len(state.play.steps) if state.play.length else 0, state.scores()
        mover, _, _, seen_by = state.play.request
        said, _ = super().play_aloud(state, action)
        if mover == kernel.CHANCE and seen_by and len(seen_by) < self.players:  # or it would read like a public draw
            said = said.replace(":", f", for {listed(self.seat_names[seat] for seat in sorted(seen_by))} alone:", 1)
        scored = showing.points_told(points, state.scores(), self.seat_names)
        is_public = self.points_are_public or state.is_terminal()
        shown = showing.facts_shown(state.play.steps[known:], self.seat_names)
        return said, [*shown, *(scored if is_public else map(Whisper, scored))]

    def witnesses(self, before: ScriptedState) -> frozenset[int]:
        seen_by = before.play.request[3]
        return frozenset(range(self.players)) if seen_by is None else seen_by

    def view(self, state: ScriptedState, seat: int | None) -> dict[str, Any]:
        if seat is None:
            return showing.merged({name: self.view(state, one) for one, name in enumerate(self.seat_names)})
        return showing.labelled(state, seat, self.seat_names)

    def turn_mark(self, state: ScriptedState) -> int:
        """A person's turn ends when the script's does, or when another seat is asked."""
        return state.play.turn * self.players + max(state.current_player(), 0) + 1
