"""Which files make up a user's module: itself, all that it imports apart from libraries, and the data that it names."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

# Of a bot's data only these are copied unasked, since its other files may be keys. `opened.py` knows them all.
MODELS = ".ckpt .h5 .joblib .npy .npz .onnx .pickle .pkl .pt .pth .safetensors"
_IMPORTS_BY_NAME = re.compile(rb"import_module|__import__|run_module|run_path|spec_from_file_location")


def top(name: str) -> str:
    return name.partition(".")[0]


@cache
def is_library(path: Path) -> bool:
    homes = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib", "purelib")]
    return any(part.endswith("-packages") for part in path.parts) or any(map(path.resolve().is_relative_to, homes))


def file_of(name: str) -> Path | None:
    """The source of a module that has been imported."""
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file).resolve() if isinstance(file, str) and Path(file).is_file() else None


def is_users(name: str) -> bool:
    """Whether an imported module is a file of the user's own, and so may change from one run to the next."""
    return (file := file_of(name)) is not None and top(name) not in ("durbar", "__main__") and not is_library(file)


def file_in(folder: Path, name: str) -> Path | None:
    stem = folder.joinpath(*name.split("."))
    return next((file for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")) if file.is_file()), None)


def holds(folder: Path, name: str) -> bool:
    """Whether importing `name` from `folder` would find it there."""
    return name.isidentifier() and bool(file_in(folder, name) or any((folder / name).glob("*.py")))


def reach(
    module: str, folders: Sequence[Path], *, mentions: Iterable[str] = (), all_data: bool = False
) -> dict[str, Path]:
    """The files, by their paths from the folder that they are imported from.

    A module that is imported by name as the code runs, or by a pickle, counts if that name is in the source, among
    `mentions` or in a pickle that either of those names. Data is what the source names: only models, unless `all_data`.
    """
    found: dict[str, Path] = {}
    names, mentions = [module], list(mentions)
    for name in names:
        wanted = [name.rpartition(".")[0]]
        if place := _locate(name, folders, top(module)):
            root, file = place
            found[file.relative_to(root).as_posix()] = file
            tree = _parse(file)
            constants = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
            texts = [text for text in (*constants, *mentions) if isinstance(text, str) and 0 < len(text) < 200]
            wanted += _imports(tree, name if file.name == "__init__.py" else name.rpartition(".")[0])
            if _IMPORTS_BY_NAME.search(file.read_bytes()):
                wanted += (name for text in texts for name in _modules_named(text, root))
            for text, data in files_named(texts, [file.parent, root, Path.cwd()]):
                if data.suffix == ".py":
                    continue
                data = data.resolve()
                wanted += _pickled_modules(data, root)
                if text not in mentions and (all_data or data.suffix in MODELS.split()):
                    found[data.relative_to(root).as_posix() if data.is_relative_to(root) else data.name] = data
        names += [other for other in dict.fromkeys(wanted) if other and other not in names]
    return found


def _locate(name: str, folders: Sequence[Path], package: str) -> tuple[Path, Path] | None:
    """The module's folder and file, unless it is a library's. The package that was asked for counts even if it is."""
    if top(name) in ("durbar", "__main__") or not all(part.isidentifier() for part in name.split(".")):
        return None
    roots = [folder for folder in folders if holds(folder, top(name))][:1]
    if not roots and (known := name if file_of(name) else top(name)) and (top(name) == package or is_users(known)):
        file = file_of(known)
        roots = [file.parents[known.count(".") + (file.name == "__init__.py")]] if file else []
    return next(((root, file) for root in roots if (file := file_in(root, name))), None)


def _parse(file: Path) -> ast.AST:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # an import that is never reached
        return ast.parse("")


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                parent = resolve_name("." * node.level + (node.module or ""), package)
                yield from (parent, *(f"{parent}.{alias.name}" for alias in node.names))


def _modules_named(text: str, root: Path) -> list[str]:
    """`"styles."`, from an f-string, may be any module of that package."""
    if re.fullmatch(r"(\w+\.)+", text):
        return [text + file.stem for file in sorted(root.joinpath(*text.split(".")).glob("*.py"))]
    name = text.removesuffix(".py").replace("/", ".")
    return [name] if holds(root, top(name)) else []


def files_named(texts: Iterable[str], folders: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    for text in dict.fromkeys(texts):
        with suppress(OSError, ValueError):  # most strings are no paths
            file = next((folder / text for folder in folders if (folder / text).is_file()), None)
            if file and is_input(file):
                yield text, file


def texts_in(file: Path) -> list[str]:
    """The strings in a module, apart from those that it uses only when it is run as a script."""
    nodes: list[ast.AST] = [_parse(file)]
    for node in nodes:
        is_guard = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        if not is_guard and not (isinstance(node, ast.FunctionDef) and node.name == "main"):
            nodes += ast.iter_child_nodes(node)
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return [text for text in constants if isinstance(text, str) and 0 < len(text) < 200]


def is_input(file: Path) -> bool:
    """An empty file or a log decides nothing."""
    return file.stat().st_size > 0 and file.suffix != ".log"


def _pickled_modules(file: Path, root: Path) -> list[str]:
    """A pickle, bare or in PyTorch's archive, spells out the modules of its classes. It is searched, never loaded."""
    with file.open("rb") as stream:
        data = stream.read(2**24)
    if not data.startswith((b"\x80", b"PK")):
        return []
    tops = "|".join(path.stem for path in root.iterdir() if holds(root, path.stem))
    # After the opcode GLOBAL, or after the length of a string.
    pattern = rf"(?:c|\x8c.)((?:{tops})(?:\.\w+)*)[\n\x94]".encode()
    return [name.decode() for name in re.findall(pattern, data, re.DOTALL)]
