"""Importing a user's bot or game, named `module:name`, from a folder with no packaging.

It imports what it would if Python had been started in that folder, and what plays is always what is on disk now.
"""

import struct
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

from durbar.engine.inputs import InputError, unknown
from durbar.engine.loading import opened
from durbar.engine.loading.sources import file_of, holds, is_library, is_users, reach, top


@dataclass(frozen=True)
class UserCode:
    reference: str
    value: Any
    folders: tuple[Path, ...]  # its own first; empty if it is installed, or only in memory
    is_game: bool = False

    @property
    def module(self) -> str:
        return self.reference.partition(":")[0]

    def files(self, mentions: Iterable[str] = ()) -> dict[str, Path]:
        """As `sources.reach` gives them. A game's rules may rest on any file that its source names."""
        mentions = list(mentions)
        files = reach(self.module, self.folders, mentions=mentions, all_data=self.is_game)
        for name, file in list(files.items()) if self.is_game else ():
            tables = (file.with_name(table) for table in ("components.toml", "weights.toml") if file.suffix == ".py")
            files |= {Path(name).with_name(table.name).as_posix(): table for table in tables if table.is_file()}
        return files


class _Imported(NamedTuple):
    folders: tuple[Path, ...]
    stamps: dict[Path, object]


_imported: dict[str, _Imported] = {}  # by the name of each module that came from a user's folder


def search_folders(first: Sequence[Path] = ()) -> list[Path]:
    """`first`, the current folder, and wherever else Python would find code that other machines would not."""
    others = [path for path in (Path(entry).resolve() for entry in sys.path) if path.is_dir() and not is_library(path)]
    return [*first, Path.cwd(), *others]


def load_code(reference: str, folders: Sequence[Path], *, is_game: bool = False) -> UserCode:
    name, _, attribute = reference.partition(":")
    kind = "class" if is_game else "factory"
    if not all(part.isidentifier() for part in name.split(".")) or name.endswith(".py"):
        raise InputError(f"{name!r} is not a module's name; for a file mine.py write mine:{kind.title()}")
    resolved = [folder.resolve() for folder in folders]
    home = None if name == "__main__" else next((folder for folder in resolved if holds(folder, top(name))), None)
    searched = tuple(dict.fromkeys([home, *resolved])) if home else ()
    files = UserCode(reference, None, searched, is_game).files() if home else {}
    modules = [module for module in map(module_name, files) if module]
    _forget_stale(files, modules if opened.forget_if_stale(name) else [])
    opened.watch(name, home, modules)
    if home and top(name) in sys.modules and not is_users(top(name)) and file_of(top(name)):
        raise InputError(f"{name} in {home} has the name of a module that is already in use; rename it")
    stamps = {path: _stamp(path) for path in files.values()}
    _imported.update({module: _Imported(searched, stamps) for module in modules})
    module = _import(name, searched)
    if home and not file_of(name):
        raise InputError(f"{name} in {home} has the name of a module that is already in use; rename it")
    if not callable(value := getattr(module, attribute, None)):
        known = [name for name, value in vars(module).items() if callable(value) and name[0] != "_"]
        raise InputError(f"{name}: {unknown(kind, attribute, known)}")
    code = UserCode(reference, value, searched, is_game)
    if not home and name != "__main__":  # an installed module's parts are known only now
        opened.watch(name, None, filter(None, map(module_name, code.files())))
    return code


def _import(name: str, searched: tuple[Path, ...]) -> Any:
    """`_Finder` reads `searched` from this frame."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
    invalidate_caches()
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            places = "beside the config, in the current folder or among the installed packages"
            raise InputError(f"no module {name!r} was found {places}") from None
        raise InputError(f"importing {name} failed: {explain(error)}") from None


def explain(error: BaseException) -> str:
    """An error in a user's code, with the last of their own lines that it came through."""
    if isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):  # no frame is its own
        return f"{type(error).__name__}: {error.msg} ({error.filename}, line {error.lineno})"
    place, step = "", error.__traceback__
    while step:
        name, file = step.tb_frame.f_globals.get("__name__", ""), step.tb_frame.f_code.co_filename
        if top(name) != "durbar" and not file.startswith("<frozen") and not (place and is_library(Path(file))):
            place = f" ({file}, line {step.tb_lineno})"
        step = step.tb_next
    return f"{type(error).__name__}: {error}{place}"


class _Finder:
    """Looks in a user's folders first, for imports that come from their code and for no others."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        frame: FrameType | None = sys._getframe(1)
        while frame and not (folders := _folders_of(frame)):
            frame = frame.f_back
        if frame is None or (path and top(name) not in _imported):
            return None
        spec = PathFinder.find_spec(name, path or list(map(str, folders)))
        if spec and spec.loader is None and not path and PathFinder.find_spec(name):  # a bare folder comes last
            return None
        if spec and type(spec.loader) is SourceFileLoader and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        if spec:
            opened.watch_import(name, frame.f_globals["__name__"])
            _imported.setdefault(name, _Imported(folders, {}))
            _imported[name].stamps.update({Path(spec.origin): _stamp(Path(spec.origin))} if spec.origin else {})
        return spec


def _folders_of(frame: FrameType) -> tuple[Path, ...]:
    if frame.f_code is _import.__code__:
        return frame.f_locals["searched"]
    known = _imported.get(frame.f_globals.get("__name__", ""))
    return known.folders if known else ()


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """With no bytecode file, since Python would miss a same-sized edit made within a second."""
        return self.source_to_code(self.get_data(self.path), self.path)


def _forget_stale(files: dict[str, Path], misinformed: Iterable[str]) -> None:
    """Drop modules that have been edited, and namesakes from other folders, with all that may have imported them.

    The `misinformed` ones have read data that has been edited since.
    """
    stale = {name for name, known in _imported.items() if any(_stamp(f) != old for f, old in known.stamps.items())}
    stale.update(misinformed)
    for relative, file in files.items():
        if is_users(name := module_name(relative)) and (file_of(name) != file.resolve() or _was_edited(name, file)):
            stale.update(filter(None, map(module_name, files)))
    tops = set(map(top, stale))
    for name in [name for name in {*sys.modules, *_imported} if top(name) in tops]:
        if is_users(name) or (name in _imported and not file_of(name)):
            sys.modules.pop(name, None)
        _imported.pop(name, None)


def _was_edited(name: str, file: Path) -> bool:
    """For a module that the caller imported: its bytecode file says what the source's date and size were then."""
    with suppress(OSError, TypeError, struct.error):
        if name not in _imported:
            flags, *then = struct.unpack("<4x3I", Path(vars(sys.modules[name]).get("__cached__")).read_bytes()[:16])  # type: ignore[arg-type]
            return not flags and then != [int(file.stat().st_mtime) % 2**32, file.stat().st_size]
    return False


def _stamp(path: Path) -> object:
    with suppress(OSError):
        found = path.stat()
        return path.read_bytes() if found.st_size < 2**20 else (found.st_size, found.st_mtime_ns)
    return None


def module_name(relative: str) -> str:
    """Empty for a data file."""
    if not relative.endswith(".py"):
        return ""
    return relative.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
