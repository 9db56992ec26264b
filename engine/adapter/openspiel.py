"""The OpenSpiel adapter: one game class and one state class for every ruleset. It translates, and holds no rules."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote, unquote

import numpy as np
import pyspiel

from durbar.engine.adapter.limits import check_limits
from durbar.engine.adapter.position import Position
from durbar.engine.adapter.start import start_at_position
from durbar.engine.compiled import dtype_of
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.ruleset import Ruleset

GAMES: dict[str, type["Game"]] = {}


def register(ruleset: type[Ruleset[Any, Any]]) -> None:
    """Make a game known to Durbar and to `pyspiel.load_game`."""
    GAMES[ruleset.name] = game = game_class(ruleset)
    pyspiel.register_game(game.game_type, game)


def game_class(ruleset: type[Ruleset[Any, Any]]) -> type["Game"]:
    kind = pyspiel.GameType
    game_type = kind(
        short_name=ruleset.name,
        long_name=ruleset.title,
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.PERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=ruleset.player_counts[-1],
        min_num_players=ruleset.player_counts[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={name: field.default for name, field in ruleset.parameter_type.model_fields.items()},
    )
    return type(f"{ruleset.__name__}Game", (Game,), {"ruleset_type": ruleset, "game_type": game_type})


def _escape(value: Any) -> Any:
    """OpenSpiel's game strings cannot hold these characters, so that `str(game)` would not load again."""
    return re.sub(r"[,()=|\n]", lambda found: quote(found[0]), value) if isinstance(value, str) else value


def _unescape(value: Any) -> Any:
    return unquote(value) if isinstance(value, str) and "%" in value and not Path(value).exists() else value


def _rebuild(ruleset: type[Ruleset[Any, Any]], parameters: dict[str, Any]) -> "Game":
    if ruleset.name not in GAMES:
        register(ruleset)
    known = GAMES[ruleset.name]
    return (known if known.ruleset_type is ruleset else game_class(ruleset))(parameters)


class Game(pyspiel.Game):
    ruleset_type: ClassVar[type[Ruleset[Any, Any]]]
    game_type: ClassVar[pyspiel.GameType]

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        self.ruleset = ruleset = self.ruleset_type({key: _unescape(value) for key, value in (params or {}).items()})
        check_limits(ruleset)
        start_at_position(ruleset)
        info = pyspiel.GameInfo(
            num_distinct_actions=ruleset.action_count,
            max_chance_outcomes=ruleset.outcome_count,
            num_players=ruleset.players,
            min_utility=-1 / ruleset.players,
            max_utility=1 - 1 / ruleset.players,
            utility_sum=0.0,
            max_game_length=ruleset.max_decisions,
        )
        parameters = ruleset.given | ({"components": ruleset.source.parameter} if ruleset.source else {})
        super().__init__(self.game_type, info, {key: _escape(value) for key, value in parameters.items()})

    def new_initial_state(self) -> "State":
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.ruleset.max_chance_events

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer | HistoryObserver":
        if isinstance(iig_obs_type, dict):  # with no observation type, C++ passes the parameters first
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise InputError(f"observations of {self.ruleset.name} take no parameters, but got {params}")
        if iig_obs_type is None or (iig_obs_type.public_info and not iig_obs_type.perfect_recall):
            return Observer(self.ruleset)
        return HistoryObserver(iig_obs_type.public_info)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.ruleset_type, self.ruleset.given)


class State(pyspiel.State):
    """Overrides more than OpenSpiel asks for, since each call that stays in Python saves a round trip through C++."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.position = Position(game.ruleset)

    def current_player(self) -> int:
        return self.position.mover

    def is_terminal(self) -> bool:
        return self.position.mover == TERMINAL

    def is_chance_node(self) -> bool:
        return self.position.mover == CHANCE

    def legal_actions(self, player: int | None = None) -> list[int]:
        position = self.position
        return position.choices()[:] if player is None or position.mover in (player, CHANCE) else []

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.choices()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.position.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        self.position.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        ruleset, state = self.position.ruleset, self.position.state
        if not 0 <= action < (ruleset.outcome_count if player == CHANCE else ruleset.action_count):
            raise InputError(f"{ruleset.name} has no action {action}")
        return ruleset.outcome_string(state, action) if player == CHANCE else ruleset.action_string(state, action)

    def returns(self) -> list[float]:
        """Each seat's share of the win, less an even share; zeros until the end."""
        players = self.position.ruleset.players
        if not self.is_terminal():
            return [0.0] * players
        ranks = self.position.standings()[1]
        return [(rank == 1) / ranks.count(1) - 1 / players for rank in ranks]

    def scores(self) -> list[float]:
        """Points in the game's own terms, by seat."""
        return [int(score) if score.is_integer() else score for score in self.position.standings()[0]]

    def view(self) -> dict[str, Any]:
        """The position as plain dicts, lists, strings and numbers."""
        return self.position.ruleset.view(self.position.state)

    def __str__(self) -> str:
        return self.position.ruleset.describe(self.position.state)

    def _repr_svg_(self) -> str | None:
        return self.position.ruleset.draw(self.position.state)


def position_of(state: object) -> Position | None:
    return state.position if isinstance(state, State) else None


class Observer:
    def __init__(self, ruleset: Ruleset[Any, Any]) -> None:
        self.tensor = np.zeros(ruleset.observation_size, np.float32)
        self.dict = {}
        for name, (field, offset, *_) in (dtype_of(ruleset.observation_type).fields or {}).items():
            self.dict[name] = self.tensor[offset // 4 : (offset + field.itemsize) // 4]

    def set_from(self, state: State, player: int) -> None:
        self.tensor[:] = state.position.observe(player)

    def string_from(self, state: State, player: int) -> str:
        return str(state)


class HistoryObserver:
    """Nothing is private, so what a player recalls is the list of actions."""

    def __init__(self, public: bool) -> None:
        self.public, self.tensor = public, None
        self.dict: dict[str, np.ndarray] = {}

    def set_from(self, state: State, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: State, player: int) -> str:
        return state.history_str() if self.public else ""


def _hold_the_gil(bot: Any) -> None:
    """C++ search releases the GIL in `step` and then calls back into Python states, which crashes. `Bot.step` keeps it.

    A wrapper such as `misere` is C++ itself, and may hold a Python game.
    """

    def step(self: Any, state: pyspiel.State) -> int:
        is_native = type(state).__module__.partition(".")[0] == "pyspiel" and str(state.get_game()).count("(") < 2
        return (released if is_native else pyspiel.Bot.step)(self, state)

    released, bot.step = bot.step, step


_hold_the_gil(pyspiel.MCTSBot)
_hold_the_gil(pyspiel.ISMCTSBot)
