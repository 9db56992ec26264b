"""`durbar assess`, `compare` and `balance`, which play games to answer a designer's questions."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from durbar.experiments.cli.tournament import Address, Vary, Workers

Out = Annotated[Path, Option(help="The folder for the study. The same command resumes it there.", show_default=False)]
Objective = Annotated[str | None, Option(help="What the players are after: wins or returns.  [default: the game's]")]
Members = Annotated[int | None, Option(help="How many networks make the strongest players.  [default: 3 or more]")]


def assess(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".', show_default=False)],
    out: Out,
    agent: Annotated[list[str] | None, Option(help="A rung; give it once for each.  [default: up to the best]")] = None,
    games: Annotated[list[int] | None, Option(help="For every rung, or once for each.  [default: by time]")] = None,
    minutes: Annotated[float | None, Option(help="The time to fill.  [default: 2, or 10 for a long game]")] = None,
    objective: Objective = None,
    margin: Annotated[
        float | None, Option(help="How far from even a fair game's seats may be.  [default: 0.02, or 2 points]")
    ] = None,
    members: Members = None,
    seed: Annotated[int, Option(help="All randomness derives from it.")] = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Say which seat good players favour, and whether that holds from weak play to strong."""
    from durbar.experiments.report.terminal import show_study
    from durbar.experiments.studies import assessment
    from durbar.experiments.wording import display

    assessment.assess(
        game,
        out,
        agent or None,
        games or None,
        seed,
        workers,
        address,
        minutes=minutes,
        objective=objective,
        margin=margin,
        members=members,
        say=display.say,
    )
    show_study(out)


def compare(
    variants: Annotated[list[str], Argument(metavar="GAME...", help="The baseline first.", show_default=False)],
    out: Out,
    vary: Vary = None,
    agent: Annotated[str | None, Option(help="It takes every seat.  [default: the best players]")] = None,
    games: Annotated[int | None, Option(help="For each variant.  [default: by time]")] = None,
    minutes: Annotated[float | None, Option(help="For two variants.  [default: 3.5, or 17.5 for a long game]")] = None,
    objective: Objective = None,
    members: Members = None,
    seed: Annotated[int, Option(help="All randomness derives from it.")] = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Say what a change to the rules or components does, before and after."""
    from durbar.experiments.report.terminal import show_study
    from durbar.experiments.studies import comparing
    from durbar.experiments.wording import display

    options: dict[str, Any] = {"seed": seed, "minutes": minutes, "objective": objective, "members": members}
    comparing.compare(variants, out, vary, agent, games, workers, address, say=display.say, **options)
    show_study(out)


def balance(
    out: Out,
    config: Annotated[
        Path | None, Argument(help="A TOML file. The flags below override it, or stand in for it.")
    ] = None,
    game: Annotated[str | None, Option(help='Such as "ra(players=4)".')] = None,
    agent: Annotated[list[str] | None, Option(help="Give it once for each.  [default: the best players]")] = None,
    vary: Vary = None,
    head_start: Annotated[bool, Option("--head-start", help="Fit the points that even the seats.")] = False,
    games: Annotated[int | None, Option(help="Games for each finalist.  [default: 10000]")] = None,
    check: Annotated[str | None, Option(help="A stronger agent, to play the answer and the baseline too.")] = None,
    check_games: Annotated[int | None, Option(help="Its games of each.  [default: 1000]")] = None,
    members: Members = None,
    seed: Annotated[int | None, Option(help="The search's seed; the next one confirms.  [default: 0]")] = None,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Find the change that evens the seats, and confirm it on fresh seeds."""
    from durbar.engine.inputs import InputError
    from durbar.experiments.report.terminal import show_study
    from durbar.experiments.studies import balancing
    from durbar.experiments.tournament.config import read_vary
    from durbar.experiments.wording import display

    if not config and not game:
        raise InputError("give a config, or --game GAME with --head-start or --vary PARAMETER=FIRST,SECOND,...")
    flags: dict[str, Any] = {"game": game, "agents": agent or None, "games": games, "seed": seed}
    flags["sweep"] = read_vary(vary) if vary else None
    balancing.balance(
        config or {"games": 10_000},
        out,
        workers,
        address,
        say=display.say,
        head_start=head_start,
        check=check,
        check_games=check_games,
        members=members,
        overrides={key: value for key, value in flags.items() if value is not None},
    )
    show_study(out)
