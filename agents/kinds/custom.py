"""A user's own bot, named `module:factory`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import pyspiel

from durbar.agents.agent import Agent
from durbar.engine.inputs import InputError, unknown
from durbar.engine.loading.usercode import load_code


class UsersAgent(Agent):
    """An agent that runs a user's factory, so it is timed, can be at fault, and travels to workers with its files."""

    runs_users_code = True
    leading: ClassVar[tuple[str, ...]]  # what the factory takes before the user's own parameters

    def __init__(self, reference: str, game: pyspiel.Game, given: Mapping[str, Any], folders: Sequence[Path]) -> None:
        self.reference, self.code = reference, load_code(reference, folders)
        self.moved: Callable[[], Mapping[str, Any]] = dict  # a run gives new paths here for files that it has copied
        super().__init__(game, given)

    def check_arguments(self, given: Mapping[str, Any]) -> None:
        self.given, self.defaults = dict(given), {}
        try:
            signature = inspect.signature(self.code.value)
        except ValueError:  # an extension module's functions may have none
            return
        parameters = signature.parameters.values()
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
            known = list(signature.parameters)[len(self.leading) :]
            if strange := [name for name in given if name not in known]:
                raise InputError(f"{self.reference}: {unknown('parameter', strange[0], known)}")
        try:
            signature.bind(*self.leading, **given)
        except TypeError as error:
            raise InputError(f"{self.reference} must take ({', '.join(self.leading)}, **parameters): {error}") from None
        self.defaults = {one.name: one.default for one in list(parameters)[len(self.leading) :]}

    def call_factory(self, *leading: Any) -> Any:
        moved = {name: type((self.defaults | self.given)[name])(path) for name, path in self.moved().items()}
        return self.code.value(*leading, **self.given | moved)


class CustomAgent(UsersAgent):
    """Calls `factory(game, seat, seed, **parameters)` once per game and seat, for anything with `step(state)`."""

    leading = "game", "seat", "seed"

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        self.name = self.reference
        self.check_arguments(given)
        return dict(given)

    def require_honest_game(self) -> None:
        """It is given the whole state, as every bot of OpenSpiel's is."""

    def python_bot(self, seat: int, seed: int) -> Any:
        return self.call_factory(self.game, seat, seed)
