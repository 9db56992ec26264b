"""Position files: a game, the start of a turn in the words of `state.view()`, and `then`, the actions since.

A loaded position is the initial state of a game whose parameter `position` holds all that. So whatever can start a game
can start from one, and a state's history always leads to it from the initial state.
"""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pyspiel
import tomli_w

from durbar.engine.adapter.openspiel import GAMES, position_of
from durbar.engine.adapter.position import Position
from durbar.engine.adapter.start import notation_of, position_table, read_turn
from durbar.engine.inputs import InputError, find, fold, folded, format_spec, naming, parse_spec, read_toml, require
from durbar.engine.inputs.components import ComponentSource
from durbar.engine.kernel import TERMINAL, begins_turn
from durbar.engine.loading.registry import describe, load_game, register_installed_games
from durbar.engine.loading.trusting import Consent, check_modules
from durbar.engine.ruleset import Ruleset
from durbar.engine.version import VERSION

FORMAT_VERSION = 1
_NO_POSITIONS = "{} has no position files, which need compiled rules; only `advise` reads one, of `game` and `then`"


def load_position(source: str | PathLike[str] | Mapping[str, Any], *, trust: Consent = False) -> pyspiel.State:
    """The position in a TOML file, or in a dict of the same shape. An impossible one is refused with the cause.

    `trust` agrees to run a game's module that lies beside the file, and that this user has not run before.
    """
    path = None if isinstance(source, Mapping) else Path(source)
    given = read_toml(path) if path else ComponentSource.of(dict(source)).table  # type: ignore[arg-type]
    with naming(str(path or "")):
        table = folded(given)
        version, spec = table.pop("format_version", FORMAT_VERSION), table.pop("game", None)
        require(isinstance(version, int), "format_version: should be a whole number, with no quotes")
        require(version == FORMAT_VERSION, f"it has format version {version!r}; this Durbar reads {FORMAT_VERSION}")
        require(isinstance(spec, str), 'game: is missing; add it, as in game = "ra(players=3)"')
        name, parameters = parse_spec(spec)
        if ":" not in name:
            register_installed_games()
            name = find("game", name, [*GAMES, *pyspiel.registered_names()])
            require(name in GAMES, _NO_POSITIONS.format(name))
    if path and ":" in name:
        check_modules([name.partition(":")[0]], path, trust)
    with naming(str(path or "")):
        own = folded(parameters).get("components", "")
        components = table.pop("components", own)
        if path and components and isinstance(components, str) and (path.parent / components).is_file():
            components = str(path.parent / components)
        overrides = {"components": components} if components else {}
        ruleset = getattr(load_game(spec, overrides), "ruleset", None)
        if ruleset is None:
            raise InputError(_NO_POSITIONS.format(name))
        notation = notation_of(ruleset)
        then = table.pop("then", [])
        whole = notation.write(read_turn(ruleset, table)) if table else {}  # with whatever was assumed
        position = ComponentSource.of(whole | {"then": then}).parameter if table or then else ""
        return load_game(spec, overrides | {"position": position}).new_initial_state()


def save_position(state: pyspiel.State, path: str | PathLike[str]) -> None:
    """Write a file from which `load_position` gives this position again. It holds any components that it needs."""
    text = position_text(state)
    try:
        Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); name another file") from None


def position_text(state: pyspiel.State) -> str:
    text = f"# Written by Durbar {VERSION}\n{tomli_w.dumps(table_of(state))}"
    return re.sub(r"= \[\n((?: +-?\d+,\n)+)\]", lambda found: f"= [{' '.join(found[1].split())[:-1]}]", text)


def table_of(state: pyspiel.State) -> dict[str, Any]:
    if (position := position_of(state)) is None:
        raise InputError(f"{state.get_game()} has no position files; keep its history() instead")
    require(
        position.mover != TERMINAL, "the game is over, so there is no position to go on from; save a replay instead"
    )
    ruleset = state.get_game().ruleset
    name, parameters = parse_spec(ruleset.variant)
    if name not in GAMES or GAMES[name].ruleset_type is not type(ruleset):
        name = describe(state.get_game())[0]
    parameters.pop("components", None)
    table = {"format_version": FORMAT_VERSION, "game": format_spec(name, parameters)}
    table |= _since_the_turn_began(ruleset, state.history(), position.state)
    return table | ({"components": ruleset.source.table} if ruleset.source else {})


def _since_the_turn_began(ruleset: Ruleset[Any, Any], history: list[int], record: Any) -> dict[str, Any]:
    notation, table, position = notation_of(ruleset), position_table(ruleset), Position(ruleset)
    steps, beginnings = table.pop("then", []), []
    for action in history:
        before = Position(ruleset, position.state)
        steps.append(position.string(action))
        position.apply(action)
        if begins_turn(before.turn_mark(), position.turn_mark()):
            beginnings.append((len(steps), before.state, action, Position(ruleset, position.state).state))
    if bytes(position.state) != bytes(record):  # a copy from the batched environment, say
        is_start = Position(ruleset, record).turn_mark() and notation.is_turn_start(record)
        require(is_start, "this state has no history, so its turn's start cannot be found")
        return notation.write(record)
    for done, *step in reversed(beginnings):
        if (start := notation.turn_start(*step)) is not None:
            return notation.write(start) | {"then": steps[done:]}
    return table | {"then": steps}


def is_position_file(given: str) -> bool:
    return fold(given).endswith(".toml")


def game_or_position(given: str | pyspiel.Game | pyspiel.State, trust: Consent = False) -> pyspiel.Game:
    """The game that is given or named, or else the one that starts at a state or at the position in a `.toml` file."""
    if isinstance(given, pyspiel.State):
        return load_position(table_of(given)).get_game()
    if not isinstance(given, str):
        return given
    return load_position(given, trust=trust).get_game() if is_position_file(given) else load_game(given)
