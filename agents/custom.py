"""A user's own bot, named `module:factory`."""

import ast
import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module, invalidate_caches
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.engine.inputs import InputError, format_spec, unknown

# The modules that were found in users' folders and not installed, with each one's folder, file and source.
_loaded: dict[str, tuple[Path, Path, bytes]] = {}


class CustomAgent(Agent):
    """Calls `factory(game, seat, seed, **parameters)` once per game and seat, for anything with `step(state)`."""

    def __init__(self, reference: str, game: pyspiel.Game, given: Mapping[str, Any], folders: Sequence[Path]) -> None:
        self.reference = reference
        module_name, _, factory_name = reference.partition(":")
        self.folder = next((folder.resolve() for folder in folders if _holds(folder, _top(module_name))), None)
        self.module, self.sources = _import(module_name, self.folder)
        if not callable(factory := getattr(self.module, factory_name, None)):
            known = [name for name, value in vars(self.module).items() if callable(value) and name[0] != "_"]
            raise InputError(f"{module_name}: {unknown('factory', factory_name, known)}")
        self.factory: Callable[..., Any] = factory
        super().__init__(game, given)

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        try:
            signature = inspect.signature(self.factory)
        except ValueError:  # an extension module's functions may have none
            return dict(given)
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
            known = list(signature.parameters)[3:]
            if strange := [name for name in given if name not in known]:
                raise InputError(f"{self.reference}: {unknown('parameter', strange[0], known)}")
        try:
            signature.bind(self.game, 0, 0, **given)
        except TypeError as error:
            raise InputError(f"{self.reference} must take (game, seat, seed, **parameters): {error}") from None
        return dict(given)

    @property
    def spec(self) -> str:
        return format_spec(self.reference, self.parameters)

    def python_bot(self, seat: int, seed: int) -> Any:
        return self.factory(self.game, seat, seed, **self.parameters)


def _import(name: str, folder: Path | None) -> tuple[ModuleType, dict[str, bytes]]:
    """The module and, if it lies in `folder`, its sources by relative path, with what it imports there."""
    if not all(part.isidentifier() for part in name.split(".")) or name.endswith(".py"):
        raise InputError(f"{name!r} is not a module's name; for a file my_bot.py write my_bot:factory")
    invalidate_caches()
    _forget_stale_modules(folder)
    try:
        with _searching(folder):
            module = import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            places = "beside the config, in the current folder or among the installed packages"
            raise InputError(f"no module {name!r} was found {places}") from None
        raise InputError(f"importing {name} failed: {type(error).__name__}: {error}") from None
    if folder is None:
        return module, {}
    if _file_in(folder, name, module) is None:
        raise InputError(f"{name} in {folder} has the name of a module that is already in use; rename it")
    sources = {}
    for other in _reachable(name, folder):
        if path := _file_in(folder, other, sys.modules[other]):
            _, _, source = _loaded.setdefault(other, (folder, path, path.read_bytes()))
            sources[path.relative_to(folder).as_posix()] = source
    return module, sources


def _holds(folder: Path, top: str) -> bool:
    return top.isidentifier() and ((folder / f"{top}.py").is_file() or any((folder / top).glob("*.py")))


def _file_in(folder: Path, name: str, module: ModuleType) -> Path | None:
    """The module's source file, if it is one that importing `name` from `folder` would find."""
    file, stem = Path(getattr(module, "__file__", None) or "").resolve(), folder.joinpath(*name.split("."))
    return file if file in (stem.with_suffix(".py").resolve(), (stem / "__init__.py").resolve()) else None


def _reachable(name: str, folder: Path) -> list[str]:
    """The module, its parents, and the modules in `folder` that any of their import statements name."""
    names = [name]
    for current in names:
        named = [current.rpartition(".")[0]]
        if _file_in(folder, current, sys.modules[current]):
            named += [name for pair in imported_names(sys.modules[current]) for name in pair]
        for other in named:
            if other not in names and other not in sys.modules and (folder / f"{other.replace('.', '/')}.py").exists():
                with _searching(folder), contextlib.suppress(Exception):  # imported inside a function, so not yet
                    import_module(other)
            if other not in names and other in sys.modules:
                names.append(other)
    return names


def imported_names(module: ModuleType) -> Iterator[tuple[str, str]]:
    """For each name in the module's import statements: the module that it comes from, and its own dotted name."""
    for node in ast.walk(ast.parse(Path(module.__file__ or "").read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield from ((parent, f"{parent}.{alias.name}") for alias in node.names)


def _forget_stale_modules(folder: Path | None) -> None:
    """After an edit, or for a namesake in another folder, the bot that plays must be the one on disk."""
    stale = {
        home
        for name, (home, path, source) in _loaded.items()
        if not path.exists()
        or path.read_bytes() != source
        or (folder and folder != home and _holds(folder, _top(name)))
    }
    packages = {_top(name) for name, (home, _, _) in _loaded.items() if home in stale}
    for name in [name for name in {*sys.modules, *_loaded} if _top(name) in packages]:
        sys.modules.pop(name, None)
        _loaded.pop(name, None)


def _top(name: str) -> str:
    return name.partition(".")[0]


@contextlib.contextmanager
def _searching(folder: Path | None) -> Iterator[None]:
    """Bytecode is not written, since Python would miss a same-sized edit made within a second."""
    path, no_bytecode = sys.path[:], sys.dont_write_bytecode
    if folder:
        sys.path.insert(0, str(folder))
        sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, no_bytecode
