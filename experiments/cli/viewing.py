"""`durbar replay`, `durbar serve` and `durbar play`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm, echo

Save = Annotated[Path | None, Option(help="Also save the game as a replay file, such as game.json.")]
Trust = Annotated[bool, Option("--trust", help="Run the bots and games that came with it, without asking.")]


def consent(trust: bool) -> bool | Callable[[str], bool]:
    """The flag, or else a question if there is someone to answer it."""
    from durbar.engine.inputs import printable

    return trust or (sys.stdin.isatty() and (lambda question: confirm(printable(question), err=True)))


def replay(
    source: Annotated[Path, Argument(metavar="DIR", help="A run's folder, a replay file or a position file.")],
    game_id: Annotated[int | None, Argument(help="The game of that run, from the results' game_id column.")] = None,
    out: Annotated[Path | None, Option(help="The page to write.  [default: DIR/replay-GAME_ID.html]")] = None,
    save: Save = None,
    trust: Trust = False,
) -> None:
    """Write a page that steps through one game."""
    from durbar.engine import InputError
    from durbar.engine.loading.positions import game_or_position, is_position_file
    from durbar.experiments.replay.file import Replay
    from durbar.experiments.replay.page import replay_page
    from durbar.experiments.replay.recover import stored_game
    from durbar.experiments.storage.files import write_for_user
    from durbar.experiments.storage.runs import Run

    game = None
    if is_position_file(str(source)):
        game = game_or_position(str(source), consent(trust))
        found, title, page = Replay.of(game, [], [""] * game.num_players()), source.name, source.with_suffix(".html")
    elif source.is_file() and game_id is None:
        found, title, page = Replay.read(source, consent(trust)), source.name, source.with_name(f"{source.stem}.html")
    elif game_id is None:
        raise InputError(f"{source} is not a replay file; for a run's folder, also give a GAME_ID, such as 0")
    else:
        stored = stored_game(Run(source), game_id, consent(trust))
        game, found = stored.game, stored.replay
        title, page = f"Game {game_id} of {stored.variant}", source / f"replay-{game_id}.html"
    write_for_user(out or page, replay_page(found, title, game))
    echo(f"Wrote {out or page}")
    if save:
        found.write(save)
        echo(f"Wrote {save}")


def serve(
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="Holds your runs, and will keep your games.  [default: runs]")
    ] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="0 takes any.  [default: 8765, if it is free]")] = None,
    game: Annotated[list[str] | None, Option(help="A game of your own to offer too, such as my_game:MyGame.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Play, ask the bots and review games in the browser."""
    from durbar.experiments.web import server

    server.serve(folder, port, game or (), opens_browser=not no_browser)


def play(
    game: Annotated[
        str, Argument(help='Such as "ra(players=3)", a position file to start from, or a saved game to go on with.')
    ] = "ra",
    agent: Annotated[
        list[str] | None, Option(help="One for all other seats, or one for each.  [default: a search]")
    ] = None,
    seat: Annotated[int | None, Option(help="Your seat.  [default: 0]")] = None,
    hints: Annotated[
        str, Option(help="The agent that answers `hint`.  [default: the same search, 2,000 simulations]")
    ] = "",
    seed: Annotated[int | None, Option(min=0, max=2**63 - 1, help="For the same luck again.  [default: new]")] = None,
    save: Save = None,
    trust: Annotated[bool, Option("--trust", help="Run a game's code that came with a saved game.")] = False,
) -> None:
    """Play against bots in the terminal."""
    from durbar.experiments.cli.terminal_game import play_game

    play_game(game, agent or [], seat, hints, seed, save, consent(trust))
