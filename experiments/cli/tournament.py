"""`durbar run`, `durbar league`, `durbar calibrate` and `durbar status`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from durbar.experiments.cli.viewing import Trust, consent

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
    from durbar.experiments.storage.records import MANIFEST, read_json
    from durbar.experiments.tournament.config import is_plain, read_vary
    from durbar.experiments.tournament.runner import play

    flags: dict[str, Any] = {"game": game, "agents": agent or None, "games": games, "seed": seed, "schedule": schedule}
    flags["objective"] = objective
    flags["sweep"] = read_vary(vary) if vary else None
    overrides = {key: value for key, value in flags.items() if value is not None}
    is_whole = config or (game and agent and games is not None)
    stored = {} if is_whole else (read_json(out / MANIFEST, sys.maxsize) or {}).get("config")
    if not is_whole and not (stored and is_plain(stored)):
        raise InputError("give a config file, or all of --game, --agent and --games")
    play(config or stored or {}, out, workers, address, overrides).show(Console())


def league(
    folder: Annotated[Path, Argument(metavar="DIR", help="The league's folder.", show_default=False)],
    more: Annotated[list[str] | None, Argument(metavar="[AGENT]...", hidden=True)] = None,
    game: Annotated[str | None, Option(help='Such as "ra(players=2)". Only a new league needs it.')] = None,
    add: Annotated[list[str] | None, Option(help="One or more agents, or trainings' folders.")] = None,
    games: Annotated[int | None, Option(help="For each newcomer.  [default: as before, or 1000]")] = None,
    seed: Annotated[int | None, Option(help="All randomness derives from it.  [default: as before, or 0]")] = None,
    workers: Workers = None,
    address: Address = None,
    trust: Trust = False,
) -> None:
    """Add agents to a standing leaderboard, and print it."""
    from durbar.engine.inputs import require
    from durbar.experiments.leaderboard import standings
    from durbar.experiments.report.terminal import show_study
    from durbar.experiments.wording import display

    require(add or not more, "give --add before the agents")
    agents = [*(add or ()), *(more or ())]
    standings.league(folder, game, agents, games, workers, address, seed=seed, trust=consent(trust), say=display.say)
    show_study(folder)


def calibrate(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".', show_default=False)],
    agent: Annotated[list[str], Option(help="One that takes simulations; give it once for each.", show_default=False)],
    seconds: Annotated[float, Option(help="CPU time for a move, such as 0.01.", show_default=False)],
) -> None:
    """Find the simulations that fit a time for a move."""
    from durbar.experiments.tournament import calibrating
    from durbar.experiments.wording import display, words

    for spec, simulations, took in calibrating.calibrate(game, agent, seconds).to_numpy():
        is_at_limit = simulations in (1, calibrating.MOST_SIMULATIONS)
        display.say(
            f"{spec} takes {words.instant(took)} for a move{', and can come no nearer' if is_at_limit else ''}."
        )


def status(
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="Where to look.  [default: runs, or else here]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a list of objects, for scripts.")] = False,
    quick: Annotated[bool, Option("--quick", help="Do not read the tables in search of damage.")] = False,
) -> None:
    """List every run, study, training and league, with how to go on."""
    from durbar.experiments.report.overview import stored_under
    from durbar.experiments.wording import display

    folder = folder or Path("runs" if Path("runs").is_dir() else ".")
    found = list(stored_under(folder, quick=quick))
    if as_json:
        print(json.dumps(list(map(asdict, found)), indent=2))
        return
    if not found:
        display.say(f"Nothing is stored under {folder}.")
    widths = [max((len(getattr(work, name)) for work in found), default=0) for name in ("path", "kind", "status")]
    for work in found:
        cells = map(str.ljust, (work.path, work.kind, work.status), widths)
        display.say("  ".join([*cells, work.detail]).rstrip())
        if work.status not in ("finished", "running"):
            display.say(f"    To go on: {work.command or 'repeat the call that began it'}")
