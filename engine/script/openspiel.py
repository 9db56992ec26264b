"""A script as an OpenSpiel game. This translates, and holds no rules."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

import numpy as np
import pyspiel

from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.script import results
from durbar.engine.script.inputs import Inputs, inputs_of
from durbar.engine.script.leaks import Leaks, leaks_of, view_of
from durbar.engine.script.numbering import Menu, OptionsError
from durbar.engine.script.play import Play, replayed
from durbar.engine.script.rules import SHOWN, Script, ScriptError
from durbar.engine.script.survey import survey_of
from durbar.engine.script.values import per_class, text_of
from durbar.engine.script.variant import Variant, name_of, parameter_type, player_counts, title_of

Kind = pyspiel.GameType
SCRIPTS: dict[str, type["ScriptedGame"]] = {}  # those that are known by their names


@per_class
def game_class(script: type[Script]) -> type["ScriptedGame"]:
    """Until a variant has been surveyed, its type claims the least that it can."""
    game_type = _game_type(script, hides=True, has_chance=True, is_zero_sum=False)
    return type(f"{script.__name__}Game", (ScriptedGame,), {"script": script, "game_type": game_type})


def _game_type(script: type[Script], *, hides: bool, has_chance: bool, is_zero_sum: bool) -> pyspiel.GameType:
    return Kind(
        short_name=name_of(script),
        long_name=title_of(script),
        dynamics=Kind.Dynamics.SEQUENTIAL,
        chance_mode=Kind.ChanceMode.EXPLICIT_STOCHASTIC if has_chance else Kind.ChanceMode.DETERMINISTIC,
        information=Kind.Information.IMPERFECT_INFORMATION if hides else Kind.Information.PERFECT_INFORMATION,
        utility=Kind.Utility.ZERO_SUM if is_zero_sum else Kind.Utility.GENERAL_SUM,
        reward_model=Kind.RewardModel.TERMINAL,
        max_num_players=player_counts(script)[-1],
        min_num_players=player_counts(script)[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={name: field.default for name, field in parameter_type(script).model_fields.items()},
    )


def register(script: type[Script]) -> None:
    SCRIPTS[name_of(script)] = game = game_class(script)
    pyspiel.register_game(game.game_type, game)


def _rebuild(script: type[Script], parameters: dict[str, Any]) -> "ScriptedGame":
    return game_class(script)(parameters)


class ScriptedGame(pyspiel.Game):
    script: ClassVar[type[Script]]
    game_type: ClassVar[pyspiel.GameType]

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        self.variant = variant = Variant(self.script, params or {})
        self.survey = survey = survey_of(variant)
        least, most, is_zero_sum = self._range_of_returns()
        info = pyspiel.GameInfo(
            num_distinct_actions=survey.choices.count,
            max_chance_outcomes=survey.outcomes.count if survey.has_chance else 0,
            num_players=variant.players,
            min_utility=least,
            max_utility=most,
            utility_sum=0.0 if is_zero_sum else None,
            max_game_length=variant.max_length,
        )
        kind = _game_type(self.script, hides=survey.hides, has_chance=survey.has_chance, is_zero_sum=is_zero_sum)
        super().__init__(kind, info, variant.given)

    def _range_of_returns(self) -> tuple[float, float, bool]:
        """And whether they add up to zero. Points are given room to go further than random play took them."""
        variant, finals = self.variant, self.survey.finals
        if variant.objective == "wins":
            return -1 / variant.players, 1 - 1 / variant.players, True
        returns = np.array(finals, float) * (-1 if variant.lowest_wins else 1)
        room = np.ptp(returns) / 2 or 1
        is_zero_sum = np.allclose(returns.sum(axis=1), 0) and not any(variant.head_starts)
        return returns.min() - room, returns.max() + room + max(variant.head_starts), bool(is_zero_sum)

    @cached_property
    def inputs(self) -> Inputs:
        return inputs_of(self.variant)

    @cached_property
    def leaks(self) -> Leaks:
        return leaks_of(self.variant.changed()) if self.survey.hides else Leaks("", False)

    def new_initial_state(self) -> "ScriptedState":
        return ScriptedState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.variant.max_length if self.survey.has_chance else 0

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer | Memory":
        if isinstance(iig_obs_type, dict):  # with no observation type, C++ passes the parameters first
            iig_obs_type, params = None, iig_obs_type
        if params or (iig_obs_type and iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER):
            raise InputError(f"{self.variant.name} has only the observation and the information state of one seat")
        return Memory() if iig_obs_type and iig_obs_type.perfect_recall else Observer(self.inputs)

    def menu(self, play: Play) -> Menu:
        mover, options, _, seen_by = play.request
        if seen_by is not None and not self.survey.hides and len(seen_by) < self.variant.players:
            raise play.mistake("this is hidden, as nothing was in random play; write seen_by= in the call itself")
        try:
            return (self.survey.outcomes if mover == CHANCE else self.survey.choices).menu(options)
        except OptionsError as error:
            raise play.mistake(str(error)) from None

    def __deepcopy__(self, memo: object) -> "ScriptedGame":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.script, self.variant.given)


class ScriptedState(pyspiel.State):
    """Overrides more than OpenSpiel asks for, since each call that stays in Python saves a round trip through C++."""

    def __init__(self, game: ScriptedGame) -> None:
        super().__init__(game)
        self.game = game

    @cached_property
    def play(self) -> Play:
        """Not at once, since OpenSpiel starts each clone as a new state."""
        return Play(self.game.variant)

    @property
    def script(self) -> Script:
        """For a bot to read. It holds what is hidden too."""
        return self.play.script

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel would look the game up by its name."""
        return _after, (self.game, self.history())

    def __deepcopy__(self, memo: object) -> "ScriptedState":
        return self.clone()

    def current_player(self) -> int:
        return self.play.request[0]

    def is_terminal(self) -> bool:
        return self.play.request[0] == TERMINAL

    def is_chance_node(self) -> bool:
        return self.play.request[0] == CHANCE

    def legal_actions(self, player: int | None = None) -> list[int]:
        is_asked = player is None or self.play.request[0] in (player, CHANCE)
        return self.game.menu(self.play)[0][:] if is_asked else []

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.menu(self.play)[0]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        (_, options, weights, _), (actions, places) = self.play.request, self.game.menu(self.play)
        if weights is None and len(actions) == len(options):
            return [(action, 1 / len(actions)) for action in actions]
        counts = Counter(options) if weights is None else dict(zip(options, weights, strict=True))
        total = sum(counts.values())
        return [(action, float(counts[options[places[action]]] / total)) for action in actions]

    def _apply_action(self, action: int) -> None:
        play = self.play
        if (place := self.game.menu(play)[1].get(action)) is None:
            raise InputError(f"action {action} is not legal here; the legal ones are {self.legal_actions()!r:.200}")
        play.pick(play.request[1][place])

    def _action_to_string(self, player: int, action: int) -> str:
        play, survey = self.play, self.game.survey
        if player == play.request[0] and (place := self.game.menu(play)[1].get(action)) is not None:
            return text_of(play.request[1][place])
        names = (survey.outcomes if player == CHANCE else survey.choices).names
        if not 0 <= action < len(names):
            raise InputError(f"{self.game.variant.name} has no action {action}")
        return names[action]

    def returns(self) -> list[float]:
        variant, play = self.game.variant, self.play
        return results.returns(variant, play.script) if play.request[0] == TERMINAL else [0.0] * variant.players

    def scores(self) -> list[float]:
        """Points by seat."""
        return self.play.points()

    def information_state_string(self, player: int | None = None) -> str:
        return self.play.knowledge(self._seat(player))

    def observation_tensor(self, player: int | None = None) -> list[float]:
        return self.observe(self._seat(player)).tolist()

    def observe(self, seat: int) -> np.ndarray:
        """The observation tensor, as an array."""
        tensor = np.zeros(len(self.game.inputs.names), np.float32)
        self.game.inputs.write(self.play, seat, tensor)
        return tensor

    def _seat(self, player: int | None) -> int:
        seat = self.play.request[0] if player is None else player
        if not 0 <= seat < self.game.variant.players:
            raise InputError(f"{self.game.variant.name} has no seat {seat}")
        return seat

    def view(self, seat: int) -> Any:
        """What the seat sees. While chance is to move, it is what the seat saw at the last decision, or else None."""
        play = self.play
        if self.game.leaks.view:
            raise ScriptError(self.game.leaks.view)
        if play.request[0] != CHANCE:
            return view_of(play, seat)
        movers = [request[0] for request, _ in play.steps if request[0] != SHOWN]
        last = max((length for length, mover in enumerate(movers) if mover != CHANCE), default=None)
        return None if last is None else view_of(replayed(play.variant, play.picks[:last]), seat)

    def __str__(self) -> str:
        """The whole position, hidden or not: the attributes, and the local variables of the turn."""
        play = self.play
        lines = _variables(vars(play.script), play.variant.parameters)
        for frame in play.frames():
            lines += [f"in {frame.f_code.co_name}, line {frame.f_lineno}", *_variables(frame.f_locals, ["self"])]
        return "\n".join(lines)


def _after(game: ScriptedGame, actions: list[int]) -> ScriptedState:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def _variables(named: Mapping[str, Any], left_out: Container[str]) -> list[str]:
    return [f"{name}: {text_of(value)}" for name, value in sorted(named.items()) if name not in left_out]


class Observer:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.tensor = inputs, np.zeros(len(inputs.names), np.float32)
        self.dict, start = {}, 0
        for group, names in groupby(inputs.names, lambda name: re.split("[/= ]", name)[0]):
            stop = start + len(list(names))
            self.dict[group], start = self.tensor[start:stop], stop

    def set_from(self, state: ScriptedState, player: int) -> None:
        self.tensor.fill(0)
        self.inputs.write(state.play, player, self.tensor)

    def string_from(self, state: ScriptedState, player: int) -> str:
        return "" if state.is_chance_node() else text_of(state.view(player))


class Memory:
    """The information state, which has no tensor."""

    def __init__(self) -> None:
        self.tensor, self.dict = None, dict[str, np.ndarray]()

    def set_from(self, state: ScriptedState, player: int) -> None:
        """There is nothing to fill."""

    def string_from(self, state: ScriptedState, player: int) -> str:
        return state.play.knowledge(player)
