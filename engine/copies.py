"""A user's own copy of a built-in game: a package with its rules, and its playbook under `bots`."""

import ast
import hashlib
import inspect
import re
import sys
from pathlib import Path

from durbar.engine.compiled.fingerprint import UNEDITED

BOTS = "bots"
ENGINE = Path(__file__).parent


def copied(folder: Path, package: str) -> dict[str, str]:
    """The files of a built-in game's folder, of its rules or its playbook, as they read in the copy."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".py", ".toml"))
    texts = {path.name: path.read_text(encoding="utf-8") for path in paths}
    return {
        name: _renamed(text, folder.name, package) if name.endswith(".py") else text for name, text in texts.items()
    }


def _renamed(source: str, game: str, package: str) -> str:
    source = re.sub(rf"\bdurbar\.engine\.{game}\b", package, source)
    source = re.sub(rf"\bdurbar\.agents\.{game}\b", f"{package}.{BOTS}", source)
    return source.replace(f'\n    name = "{game}"\n', f'\n    name = "{package}"\n    copy_of = "{game}"\n')


def note_edits(kind: type, original: Path, package: str, *, others: str = "") -> str:
    """A hash of the code, beside this class, that differs from the original's; empty if none does.

    Until there is some, here or in the `others` that it rests on, it is Durbar's own tested code, and runs unchecked.
    """
    ours = copied(original, package)
    paths = sorted(path for path in Path(inspect.getfile(kind)).parent.glob("*.py") if path.name != "__init__.py")
    texts = ((path.read_text(encoding="utf-8-sig", errors="replace"), ours.get(path.name, "")) for path in paths)
    edited = "".join(_code(text) for text, was in texts if text != was and _code(text) != _code(was))
    folder = sys.modules[kind.__module__].__package__ or kind.__module__
    if edited or others:
        UNEDITED.discard(folder)
    else:
        UNEDITED.add(folder)
    return hashlib.sha256(edited.encode()).hexdigest()[:12] if edited else ""


def _code(source: str) -> str:
    """Without its comments and its layout."""
    try:
        return ast.unparse(ast.parse(source)) + "\n"
    except SyntaxError:  # in a file that the game does not import
        return source
