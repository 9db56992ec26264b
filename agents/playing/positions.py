"""A position of any game, with the few verbs that judging it needs."""

from copy import deepcopy

import pyspiel

from durbar.engine.adapter.openspiel import position_of
from durbar.engine.adapter.position import Position
from durbar.engine.games import AnyGame


class StatePosition:
    """One of OpenSpiel's states, which answers as a compiled game's `Position` does."""

    def __init__(self, game: AnyGame, state: pyspiel.State) -> None:
        self.game, self.state = game, state

    def __deepcopy__(self, memo: object) -> "StatePosition":
        return StatePosition(self.game, self.state.clone())

    @property
    def mover(self) -> int:
        return int(self.state.current_player())

    def choices(self) -> list[int]:
        return self.state.legal_actions()

    def apply(self, action: int) -> None:
        self.state.apply_action(action)

    def string(self, action: int) -> str:
        return self.state.action_to_string(self.mover, action)

    def period(self) -> int:
        return self.game.period(self.state)


AnyPosition = Position | StatePosition


def position_at(game: AnyGame, state: pyspiel.State | None = None) -> AnyPosition:
    """A copy of the state, or else the start."""
    state = game.game.new_initial_state() if state is None else state
    return deepcopy(position_of(state) or StatePosition(game, state))


def state_at(game: AnyGame, position: AnyPosition) -> pyspiel.State:
    """A copy. That of a compiled game has no history."""
    if isinstance(position, StatePosition):
        return position.state.clone()
    state = game.game.new_initial_state()
    state.position = deepcopy(position)
    return state
