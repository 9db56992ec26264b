"""Finding games by name: ours, those that other packages add, OpenSpiel's own, and a user's `module:Class`."""

import inspect
import sys
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from durbar.engine.adapter import openspiel as compiled_games
from durbar.engine.adapter.openspiel import GAMES, Game, game_class
from durbar.engine.compiled.cache import cache_root
from durbar.engine.inputs import InputError, find, fold, format_spec, match_keys, parse_spec
from durbar.engine.inputs.components import ComponentSource
from durbar.engine.kernel import RulesError
from durbar.engine.loading.guards import probe
from durbar.engine.loading.sources import holds, top
from durbar.engine.loading.trusting import is_within, place_of, remember
from durbar.engine.loading.usercode import UserCode, explain, load_code, search_folders
from durbar.engine.ruleset import Ruleset
from durbar.engine.script import Script
from durbar.engine.script import openspiel as scripted_games
from durbar.engine.script.openspiel import SCRIPTS, ScriptedGame

IN_MEMORY = "__main__"  # the module in the reference of a game that no other process could import
_TAKEN = "{} has the name of another game, {}; give it a name of its own"

_asked: dict[int, tuple[str, dict[str, Any]]] = {}  # by a game's id: the name and parameters that loaded it
_code: dict[type, UserCode] = {}  # of the classes that were named as module:Class


def register(ruleset: type[Ruleset[Any, Any]] | type[Script]) -> None:
    """Make a game known by its name, to Durbar and to `pyspiel.load_game`."""
    if issubclass(ruleset, Script):
        scripted_games.register(ruleset)
    else:
        compiled_games.register(ruleset)


def register_installed_games() -> None:
    for plugin in entry_points(group="durbar.games"):
        if plugin.name not in GAMES | SCRIPTS:
            register(plugin.load())


def load_game(spec: str, overrides: Mapping[str, Any] | None = None, *, folders: Sequence[Path] = ()) -> pyspiel.Game:
    """Like `pyspiel.load_game`, but it takes spaces and paths, and a mistake is an `InputError` with a suggestion.

    `module:Class` is a `Script`, a `Ruleset` or a `pyspiel.Game` of the user's, from `folders` or the current folder.
    """
    name, given = parse_spec(spec)
    module, _, attribute = name.partition(":")
    if (
        module == IN_MEMORY
        and not isinstance(getattr(sys.modules[module], attribute, None), type)
        and attribute in pyspiel.registered_names()
    ):
        name = attribute
    kind, make = _users_game(name, folders) if ":" in name else _registered_game(name)
    name = name if ":" in name else kind.short_name
    defaults, label = kind.parameter_specification, f"{kind.short_name} parameter"
    given = match_keys(label, given, defaults) | match_keys(label, overrides or {}, defaults)
    if isinstance(make, type) and issubclass(make, Game | ScriptedGame):
        with running(kind.short_name):
            return make(given)
    given = {
        key: _as_type(value, defaults[key], folders, f"OpenSpiel cannot load {spec!r}: {key}")
        for key, value in given.items()
    }
    if missing := [key for key, default in defaults.items() if default == {} and key not in given]:
        raise InputError(f"{name} wraps another game; write {name}({missing[0]}=GAME)")
    chosen = {key: value for key, value in given.items() if key != "rng_seed"}
    if chosen and ":" not in name and not name.startswith("python_"):
        probe(name, chosen)
    try:
        with running(kind.short_name):
            game = make(defaults | given) if ":" in name else make(given)
    except (pyspiel.SpielError, RulesError) as error:
        raise InputError(f"OpenSpiel cannot load {spec!r}: {' '.join(str(error).split())}") from None
    _note(game, name, given)
    least, most = game.get_type().min_num_players, game.get_type().max_num_players
    if not least <= game.num_players() <= most:
        raise InputError(f"{name} is for {least} to {most} players, not {game.num_players()}")
    return game


@contextmanager
def running(name: str, *passing: type[Exception]) -> Iterator[None]:
    """An error in a game's own code becomes one message, with the user's line."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (InputError, *passing)):
            raise
        raise RulesError(f"{name} raised {explain(error)}") from error


def _registered_game(name: str) -> tuple[pyspiel.GameType, Any]:
    if name not in GAMES:
        register_installed_games()
    if fold(name) not in map(fold, pyspiel.registered_names()):
        import_module("open_spiel.python.games")  # those that OpenSpiel writes in Python
    known = [*GAMES, *pyspiel.registered_names()]
    files = (file.stem for file in Path.cwd().glob("*.py"))
    if fold(name) not in map(fold, known) and (name.endswith(".py") or name in files):
        module = Path(name).name.removesuffix(".py")
        raise InputError(f"a game in a file is named by its class; in the folder of {module}.py, write {module}:Class")
    name = find("game", name, known)
    kind = next(kind for kind in pyspiel.registered_games() if kind.short_name == name)
    return kind, GAMES.get(name) or SCRIPTS.get(name) or (lambda given: pyspiel.load_game(name, given))


def _users_game(reference: str, folders: Sequence[Path]) -> tuple[pyspiel.GameType, Any]:
    code = load_code(reference, search_folders(folders), is_game=True)
    found: Any = code.value
    if not (inspect.isclass(code.value) and issubclass(code.value, Script | Ruleset | pyspiel.Game)):
        raise InputError(f"{reference} is not a game; name a subclass of Script, of Ruleset or of pyspiel.Game")
    if found not in _code and code.folders and not is_within(code.folders[0], cache_root()):
        remember(map(place_of, code.files().values()))
    _code[found] = code
    with running(reference):
        if issubclass(found, Script):
            return (scripted := scripted_games.game_class(found)).game_type, scripted
        if issubclass(found, Ruleset):
            namesake = GAMES[found.name].ruleset_type if found.name in GAMES else found
            if top(namesake.__module__) == "durbar" and namesake.state_type is not found.state_type:
                raise InputError(_TAKEN.format(reference, found.name))  # its playbook would misread the state
            return (made := game_class(found)).game_type, made
        if not inspect.signature(found).parameters:
            return found().get_type(), lambda given: found()
        return _type_of(found), found


def _type_of(game: Any) -> pyspiel.GameType:
    """Only a game can say what its parameters are, and some cannot be made without them."""
    kinds = [value for value in vars(sys.modules[game.__module__]).values() if isinstance(value, pyspiel.GameType)]
    return game(kinds[0].parameter_specification if len(kinds) == 1 else {}).get_type()


def _as_type(value: Any, default: Any, folders: Sequence[Path], place: str) -> Any:
    """OpenSpiel would print its own message for a value of the wrong type, as well as raise it."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(default, dict) and isinstance(value, str):
        return _inner_parameters(load_game(value, folders=folders))
    if (type(default), type(value)) in ((float, int), (str, int), (str, float)):
        return type(default)(value)
    if type(value) is not type(default):
        raise InputError(f"{place} takes a value like {default!r}")
    return value


def _inner_parameters(game: pyspiel.Game) -> dict[str, Any]:
    """A wrapper looks its game up by name, so a user's class has to be registered under it."""
    name, parameters = _name_of(game), parameters_of(game)
    if isinstance(game, Game) and game.ruleset.source:  # so that the wrapper's string needs no file
        parameters["components"] = ComponentSource.of(game.ruleset.source.table).parameter
    if (code := code_of(game)) and code.value in _code:
        if name in pyspiel.registered_names() and code_of(pyspiel.load_game(name)) is None:
            raise InputError(_TAKEN.format(code.reference, name))
        if isinstance(game, Game | ScriptedGame):
            register(code.value)
        else:
            pyspiel.register_game(game.get_type(), code.value)
    return {"name": name, **parameters}


def parameters_of(game: pyspiel.Game) -> dict[str, Any]:
    """A game need not hand on to OpenSpiel those that it was given, and may list some that it does not take."""
    name = _name_of(game)
    kinds = [] if name == game.get_type().short_name else pyspiel.registered_games()
    taken = next((kind for kind in kinds if kind.short_name == name), game.get_type()).parameter_specification
    listed = {key: value for key, value in game.get_parameters().items() if key in taken}
    return listed | _asked.get(id(game), ("", {}))[1]


def _note(game: pyspiel.Game, name: str, given: dict[str, Any]) -> pyspiel.Game:
    _asked[id(game)] = name, given
    weakref.finalize(game, _asked.pop, id(game), None)
    return game


def _name_of(game: pyspiel.Game) -> str:
    """Some wrappers call their games by names that cannot be loaded."""
    name, asked = game.get_type().short_name, _asked.get(id(game), (":",))[0]
    return name if ":" in asked else asked


def code_of(game: pyspiel.Game) -> UserCode | None:
    """How another process finds this game, unless it is installed and known by its name."""
    kind: type = game.ruleset_type if isinstance(game, Game) else type(game)
    kind = game.script if isinstance(game, ScriptedGame) else kind
    name, module = game.get_type().short_name, kind.__module__
    if _is_known_by_name(kind, name):
        return None
    if kind in _code:
        return _code[kind]
    if getattr(sys.modules.get(module), kind.__qualname__, None) is not kind or not _is_made_alike(game):
        return UserCode(f"{IN_MEMORY}:{name}", kind, (), is_game=True)
    folders = search_folders()
    homes = [folder for folder in folders if module != IN_MEMORY and holds(folder, top(module))]
    return UserCode(f"{module}:{kind.__qualname__}", kind, (*homes[:1], *folders) if homes else (), is_game=True)


def _is_known_by_name(kind: type, name: str) -> bool:
    if top(kind.__module__) in ("durbar", "open_spiel", "pyspiel"):
        return True
    plugins = entry_points(group="durbar.games", name=name)
    return any(plugin.load() is kind for plugin in plugins)


def _is_made_alike(game: pyspiel.Game) -> bool:
    """Whether the class alone makes this game. A script may have registered a function that passes it more."""

    def settings(one: pyspiel.Game) -> dict[str, str]:
        shown = {name: repr(value) for name, value in vars(one).items()}
        return {name: text for name, text in shown.items() if " at 0x" not in text}

    try:
        return isinstance(game, Game | ScriptedGame) or settings(
            type(game)(game.get_type().parameter_specification | parameters_of(game))
        ) == settings(game)
    except Exception:
        return False


def describe(game: pyspiel.Game) -> tuple[str, dict[str, Any], list[UserCode]]:
    """The name and all the parameters that load this game in another process, and the users' code that it needs."""
    code = code_of(game)
    parameters, needed = parameters_of(game), [code] if code else []
    for key, value in parameters.items():
        if isinstance(value, dict):
            given = {key: value[key] for key in value if key != "name"}
            inner = _note(pyspiel.load_game(value["name"], given), value["name"], given)
            name, inner_parameters, inner_code = describe(inner)
            parameters[key], needed = format_spec(name, inner_parameters), needed + inner_code
    return code.reference if code else _name_of(game), parameters, needed
