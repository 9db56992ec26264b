"""`durbar components`: a game's component file, to edit and to proofread."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

if TYPE_CHECKING:
    from durbar.engine.ruleset import Ruleset


def components(
    game: Annotated[str, Argument(help="ra, rajas or maharaja.")],
    out: Annotated[
        Path | None, Option(help="The file to write.  [default: print it; with --check, FILE's name with .html]")
    ] = None,
    check: Annotated[
        Path | None, Option(metavar="FILE", help="Proofread this file, and draw a sheet to hold against the box.")
    ] = None,
) -> None:
    """Write out a game's component file, to edit and play as GAME(components=FILE), or proofread one."""
    from durbar.engine import InputError, load_game
    from durbar.engine.games import any_game

    if (ruleset := any_game(load_game(game)).ruleset) is None or not ruleset.builtin_components().exists():
        raise InputError(f"{game} has no component file; its parameters are all that can be changed")
    if check:
        _proofread(ruleset, check, out or check.with_suffix(".html"))
        return
    data = ruleset.builtin_components().read_bytes()
    if out is None:
        echo(data, nl=False)
        return
    try:
        with out.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error.strerror}); choose another name") from None
    echo(f"Wrote {out}")


def _proofread(original: "Ruleset[Any, Any]", file: Path, sheet: Path) -> None:
    import jinja2

    from durbar.engine.aids import Aid
    from durbar.engine.inputs import InputError, printable
    from durbar.engine.loading.proofs import proofread
    from durbar.experiments.storage.files import write_for_user
    from durbar.experiments.wording.words import count

    errors, warnings, ruleset = proofread(original, file)
    for label, lines in ("error", errors), ("warning", warnings):
        for line in lines:
            echo(printable(f"{label}: {line}"))
    if ruleset is None:
        raise InputError(f"{file} has {count(len(errors), 'error')}. With none, its totals are checked and it is drawn")
    proof = ruleset.proof()
    left = {part: ", ".join(names) or "none" for part, names in proof.stand_ins.items()}
    if left:
        echo("These parts do not count as real yet. Their entries that are still the stand-in's:")
        for part, names in left.items():
            echo(textwrap.fill(printable(f"{part}: {names}"), 100, initial_indent="  ", subsequent_indent="    "))
        echo(f"{proof.how}.")
    echo(printable(f"Results will say: {ruleset.caveat}" if ruleset.caveat else "Results will carry no notice."))
    tables = [*proof.tables, Aid("Totals", ("Of", "In the file", "In the rulebook"), proof.totals)]
    if left:
        tables.append(Aid("Still the stand-in's", ("Part", "Entries"), list(left.items()), f"{proof.how}."))
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_name("sheet.html").read_text("utf-8")
    )
    notices = [*filter(None, [ruleset.caveat]), *(f"Warning: {warning}." for warning in warnings)]
    page = template.render(title=ruleset.title, file=file.name, notices=notices, pictures=proof.pictures, tables=tables)
    write_for_user(sheet, page)
    echo(
        printable(
            f"{file} has no errors, and {count(len(warnings), 'warning')}. Wrote {sheet}, to hold against the box."
        )
    )
