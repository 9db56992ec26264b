"""`durbar run`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Workers = Annotated[int | None, Option(help="CPUs to use; 0 plays in this process, without Ray.  [default: all]")]
Address = Annotated[
    str | None, Option(help="Use the Ray cluster at HOST:PORT.  [default: RAY_ADDRESS, or a local Ray]")
]
Vary = Annotated[
    list[str] | None,
    Option(help="Values to try, baseline first: track_size=8,6 or components.scoring.gold=3,4. May be repeated."),
]


def run(
    out: Annotated[Path, Option(help="The folder for the results. The same command resumes a run there.")],
    config: Annotated[
        Path | None, Argument(help="A TOML file. The flags below override it, or stand in for it.")
    ] = None,
    game: Annotated[str | None, Option(help='Such as "ra(players=4)".')] = None,
    agent: Annotated[list[str] | None, Option(help='Such as "mcts(simulations=200)"; give it once for each.')] = None,
    games: Annotated[int | None, Option(help="Games to play, for each variant.")] = None,
    seed: Annotated[int | None, Option(help="All randomness derives from it.  [default: 0]")] = None,
    schedule: Annotated[str | None, Option(help="round_robin, gauntlet or fixed.  [default: round_robin]")] = None,
    objective: Annotated[
        str | None, Option(help="What the players are judged by: wins or returns.  [default: the game's]")
    ] = None,
    vary: Vary = None,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Play a tournament, and print the win rates by seat and by agent."""
    from rich.console import Console

    from durbar.engine.inputs import InputError
    from durbar.experiments.tournament.config import read_vary
    from durbar.experiments.tournament.runner import play

    flags: dict[str, Any] = {"game": game, "agents": agent or None, "games": games, "seed": seed, "schedule": schedule}
    flags["objective"] = objective
    flags["sweep"] = read_vary(vary) if vary else None
    if config is None and not (game and agent and games is not None):
        raise InputError("give a config file, or all of --game, --agent and --games")
    overrides = {key: value for key, value in flags.items() if value is not None}
    play(config or {}, out, workers, address, overrides).show(Console())
