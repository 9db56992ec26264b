"""`durbar assess` and `durbar balance`, which play games to answer a designer's questions."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from durbar.experiments.cli.tournament import Address, Vary, Workers

Out = Annotated[Path, Option(help="The folder for the study. The same command resumes it there.", show_default=False)]


def assess(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".', show_default=False)],
    out: Out,
    agent: Annotated[list[str] | None, Option(help="A rung; give it once for each.  [default: up to net]")] = None,
    games: Annotated[list[int] | None, Option(help="For every rung, or once for each.  [default: by time]")] = None,
    minutes: Annotated[float | None, Option(help="The time to fill.  [default: 2, or 10 for a long game]")] = None,
    seed: Annotated[int, Option(help="All randomness derives from it.")] = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Say whether a game is fair, and whether that holds from weak play to strong."""
    from durbar.experiments.studies import assessment
    from durbar.experiments.wording import display

    screen = display.Screen()
    found = assessment.assess(
        game, out, agent or None, games or None, seed, workers, address, minutes=minutes, say=screen.say
    )
    rates = found.seats[["games", "win_rate", "ci_low", "ci_high"]]
    screen.show(display.with_seat_names(rates, found.seat_names), "Each agent against itself")
    screen.say(*found.findings[1:], f"Wrote {out / 'report.html'}", "")
    screen.console.print(display.plain(found.findings[0]), style="bold")


def balance(
    out: Out,
    config: Annotated[
        Path | None, Argument(help="A TOML file. The flags below override it, or stand in for it.")
    ] = None,
    game: Annotated[str | None, Option(help='Such as "ra(players=4)".')] = None,
    agent: Annotated[list[str] | None, Option(help="Give it once for each.  [default: heuristic]")] = None,
    vary: Vary = None,
    head_start: Annotated[bool, Option("--head-start", help="Fit the points that even the seats.")] = False,
    games: Annotated[int | None, Option(help="Games for each finalist.  [default: 10000]")] = None,
    check: Annotated[str | None, Option(help="A stronger agent, to play the answer and the baseline too.")] = None,
    check_games: Annotated[int | None, Option(help="Its games of each.  [default: 1000]")] = None,
    seed: Annotated[int | None, Option(help="The search's seed; the next one confirms.  [default: 0]")] = None,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Find the change that evens the seats, and confirm it on fresh seeds."""
    from durbar.engine.inputs import InputError
    from durbar.experiments.studies import balancing
    from durbar.experiments.tournament.config import read_vary
    from durbar.experiments.wording import display

    if not config and not game:
        raise InputError("give a config, or --game GAME with --head-start or --vary PARAMETER=FIRST,SECOND,...")
    flags: dict[str, Any] = {"game": game, "agents": agent or None, "games": games, "seed": seed}
    flags["sweep"] = read_vary(vary) if vary else None
    screen, hidden = display.Screen(), ("blocks", "confounded", "repeated", "p_value")
    found = balancing.balance(
        config or {"agents": ["heuristic"], "games": 10_000},
        out,
        workers,
        address,
        say=screen.say,
        head_start=head_start,
        check=check,
        check_games=check_games,
        overrides={key: value for key, value in flags.items() if value is not None},
    )
    titles = "The search, which flatters its winner", "On fresh seeds", f"As {check} plays"
    for title, table in zip(titles, (found.search, found.seats, found.check), strict=True):
        if table is not None:
            screen.show(display.with_seat_names(table, found.seat_names), title, hidden)
    screen.say(*found.findings)
