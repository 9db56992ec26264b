"""`durbar new`: a game of the user's own, to edit."""

import keyword
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

PACKAGE = '''"""Your own copy of {title}. Its rules are here, and what its bots know is in {bots}/."""

from {name}.{bots}.playbook import {title}Playbook
from {name}.game import {title}

__all__ = ["{title}", "{title}Playbook"]
'''


def new(
    name: Annotated[str, Argument(help="Such as my_game. It names the file or the folder.")],
    original: Annotated[
        str | None, Option("--from", metavar="GAME", help="Copy ra, rajas or maharaja, to change its rules.")
    ] = None,
) -> None:
    """Write a small game of your own to edit, or a copy of one of ours."""
    from durbar.engine.inputs import InputError

    _check_name(name)
    reference, files, first = _copy(name, original) if original else _script(name)
    try:
        for path, text in files.items():
            path.parent.mkdir(exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written ({error.strerror}); try another folder") from None
    echo(f"Wrote {name}{'/' if original else '.py'}. The game is {reference}, and its rules are in {first}. Next:")
    echo(f"  durbar check {reference}\n  durbar play {reference}")
    if original:
        echo(f"  durbar compare {original.strip().lower()} {reference} --out runs/{name}")
    else:
        echo(f"  durbar assess {reference} --out runs/{name}")


def _check_name(name: str) -> None:
    import pyspiel

    from durbar.engine.inputs import InputError, fold, require

    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        close = re.sub(r"\W+", "_", Path(name).stem, flags=re.ASCII).lstrip("_0123456789").rstrip("_") or "my_game"
        raise InputError(f"{name!r} cannot be imported; use letters, digits and _, as in {close}")
    taken = {fold(path.name) for path in Path().iterdir()} & {fold(name), fold(f"{name}.py")}
    require(not taken, f"{min(taken, default='')} is here already, and is left as it is; choose another name")
    is_module = (
        keyword.iskeyword(name) or name in sys.stdlib_module_names or name == "durbar" or PathFinder.find_spec(name)
    )
    require(not is_module, f"Python already uses the name {name}; choose another, such as my_{name}")
    require(fold(name) not in pyspiel.registered_names(), f"there is a game {name}; choose another, such as my_{name}")


def _script(name: str) -> tuple[str, dict[Path, str], Path]:
    """The game's name, its files, and the one to open first."""
    title = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    title += "Game" if title in ("Script", "DECK") or keyword.iskeyword(title) else ""
    text = Path(__file__).with_name("starter.txt").read_text(encoding="utf-8")
    text = text.replace("starter:Starter", f"{name}:{title}").replace("class Starter(", f"class {title}(")
    return f"{name}:{title}", {Path(f"{name}.py"): text}, Path(f"{name}.py")


def _copy(name: str, original: str) -> tuple[str, dict[Path, str], Path]:
    from durbar.agents import playbook
    from durbar.engine.adapter.openspiel import GAMES
    from durbar.engine.copies import BOTS, ENGINE, copied
    from durbar.engine.inputs import find

    game = find("game to copy", original, [one for one in GAMES if (ENGINE / one).is_dir()])
    title, home = GAMES[game].ruleset_type.__name__, Path(name)
    files = {home / file: text for file, text in copied(ENGINE / game, name).items()}
    files |= {home / BOTS / file: text for file, text in copied(Path(playbook.__file__).with_name(game), name).items()}
    files[home / "__init__.py"] = PACKAGE.format(name=name, title=title, bots=BOTS)
    return f"{name}:{title}", files, home / "rules.py"
