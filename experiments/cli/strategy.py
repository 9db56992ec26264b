"""`durbar advise`, `durbar review` and `durbar worth`, which ask an agent about moves, games and things."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from durbar.experiments.cli.studies import Members, Out
from durbar.experiments.cli.tournament import Address, Workers
from durbar.experiments.cli.training import Seed
from durbar.experiments.cli.viewing import Trust, consent

Csv = Annotated[Path | None, Option(help="Save the table to this file.")]


def advise(
    position: Annotated[Path, Argument(help="A position file.", show_default=False)],
    agent: Annotated[str, Option(help="Whose opinion.")] = "net",
    rollouts: Annotated[int, Option(help="Play each move out this often, to get intervals.")] = 0,
    seed: Seed = 0,
    csv: Csv = None,
    trust: Trust = False,
) -> None:
    """Say what each legal move in a position is worth."""
    from durbar.engine.games import any_game
    from durbar.experiments.progress import show_progress
    from durbar.experiments.storage.files import check_replaceable
    from durbar.experiments.strategy import advising
    from durbar.experiments.strategy.situations import read_situation
    from durbar.experiments.wording import display

    check_replaceable(csv)
    state = read_situation(position, consent(trust))
    with show_progress("rollouts") as show:
        table = advising.advise(state, agent, rollouts, seed, show=show)
    order = ["prior", "visits", "win", "return", "ci_low", "ci_high", "gap", "gap_low", "gap_high", "lead", "turn"]
    shown = table[[name for name in order if name in table]].dropna(axis=1, how="all")
    hidden = []
    if "turn" in table and (table["turn"] == table.index).all():
        hidden.append("turn")
    if not table["visits"].any():
        hidden.append("visits")
    title = f"{any_game(state.get_game()).seat_names[state.current_player()]} to move"
    if rollouts:
        title += " (95% intervals)"
    display.console().print(display.terminal_table(shown, title, tuple(hidden)))
    display.say(*table.attrs["findings"])
    if csv:
        display.write_csv(table, csv)


def review(
    source: Annotated[Path, Argument(metavar="DIR", help="A run's folder, or a replay file.", show_default=False)],
    game_id: Annotated[int | None, Argument(help="The game of that run, from the results' game_id column.")] = None,
    agent: Annotated[str, Option(help="Who judges.")] = "net",
    rollouts: Annotated[int, Option(help="To confirm each costly move; 0 confirms none.")] = 1000,
    seed: Seed = 0,
    out: Annotated[Path | None, Option(help="The page to write.  [default: DIR/review-GAME_ID.html]")] = None,
    csv: Csv = None,
    trust: Trust = False,
) -> None:
    """Find the blunders and the luck in one game."""
    import pandas as pd

    from durbar.engine.games import any_game
    from durbar.experiments.replay.file import Replay
    from durbar.experiments.replay.page import replay_page
    from durbar.experiments.replay.recover import open_game
    from durbar.experiments.storage.files import check_replaceable, write_for_user
    from durbar.experiments.strategy import reviewing
    from durbar.experiments.strategy.asking import RESULT
    from durbar.experiments.wording import display

    found = open_game(source, game_id, consent(trust))
    page = out or (
        source.with_name(f"{source.stem}-review.html") if game_id is None else source / f"review-{game_id}.html"
    )
    check_replaceable(page, csv)
    table = reviewing.review_game(found.game, found.actions, agent, rollouts=rollouts, seed=seed)
    names = pd.Index(any_game(found.game).seat_names, name="seat")
    objective = table.attrs["objective"]
    totals = {
        "agent": found.agents,
        "given_away": table.attrs["seats"]["given_away"] if objective == "returns" else None,
        "points_given_away": table.attrs["seats"]["points_given_away"],
        "blunders": [int(table["blunder"][table["seat"] == seat].sum()) for seat in range(len(names))],
        "luck": table.attrs["seats"]["luck"],
        RESULT[objective]: table[table.attrs["results"]].iloc[-1].to_numpy(),
    }
    seats = pd.DataFrame(totals, names).dropna(axis=1)  # some judges do not foresee points
    seats.attrs["objective"] = objective
    display.console().print(display.terminal_table(seats, "Over the whole game", () if rollouts else ("blunders",)))
    display.say(*table.attrs["findings"])
    title = source.name if game_id is None else f"Game {game_id} of {found.variant}"
    write_for_user(page, replay_page(Replay.of(found.game, found.actions, found.agents), title, found.game, table))
    display.say(f"Wrote {page}")
    if csv:
        display.write_csv(table, csv)


def worth(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".', show_default=False)],
    out: Out,
    agent: Annotated[str, Option(help="It takes every seat. A net searches only if given simulations.")] = "net",
    games: Annotated[int | None, Option(help="Pairs of games for each thing.  [default: the game's own]")] = None,
    members: Members = None,
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Measure what each thing and each option in a game is worth."""
    from durbar.experiments.report.terminal import show_study
    from durbar.experiments.studies import valuing
    from durbar.experiments.wording import display

    valuing.worth(game, out, agent, games, workers, address, members=members, seed=seed, say=display.say)
    show_study(out)
