"""`durbar train`, `durbar adapt`, `durbar exploit`, `durbar self-play` and `durbar tune`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from durbar.experiments.cli.tournament import Address, Workers

Seed = Annotated[int, Option(help="All randomness derives from it.")]
Minutes = Annotated[float | None, Option(help="In place of rounds.  [default: 2, but for a compiled game's network]")]


def train(
    out: Annotated[
        Path, Option(help="The folder for the network and its curve. The same command resumes a run there.")
    ],
    config: Annotated[Path | None, Argument(help="A TOML file, such as configs/train/ra.toml.")] = None,
    game: Annotated[str | None, Option(help="Any game that `durbar run` plays. With it, no config is needed.")] = None,
    minutes: Annotated[float | None, Option(help="How long to train, on these workers.  [default: 5]")] = None,
    seed: Annotated[int | None, Option(help="All randomness derives from it.  [default: 0]")] = None,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Train a player for a game, by self-play."""
    from durbar.engine.inputs import InputError, printable
    from durbar.experiments import training
    from durbar.experiments.storage.trainings import CURVE, NETWORK
    from durbar.experiments.training import folder

    if config is None and game is None:
        raise InputError("say what to train: give --game, or a config file")
    if config and not game and (config.suffix == ".py" or not (config.suffix or config.exists())):
        spec = f"{config.stem}:Class" if config.suffix else shlex.quote(str(config))
        raise InputError(f"{config} is no config file; to train a game, give --game {spec}")
    curve = training.train(config or {}, out, workers, address, game=game, minutes=minutes, seed=seed)
    report = shlex.join(["durbar", "report", str(out)])
    for line in *curve.attrs["findings"], f"The learning curve is in {out / CURVE}. For its charts: {report}":
        print(printable(line))
    if "variant" in curve:
        print(f"Each network is a {NETWORK} in a subfolder of {out}, and plays as net(path=FILE).")
    else:
        print(f"Play the network as {folder.agent_in(out)}")


def trust(network: Annotated[Path, Argument(help="A network that someone trained with a model of their own.")]) -> None:
    """Agree that the code within a network's file may run. Read it first: it can do all that you can."""
    from durbar.agents.networks.checkpoint import read_checkpoint
    from durbar.engine.inputs import printable

    if code := read_checkpoint(network).description.model:
        code.trust()
    print(printable(f"Networks with this code of {code.spec} may now play." if code else f"{network} holds no code."))


def adapt(
    game: Annotated[str, Argument(help='The variant, such as "ra(components=mine.toml)".')],
    out: Annotated[Path, Option(help="The folder for the network. The same command resumes there.")],
    agent: Annotated[str, Option(help="The net to start from.")] = "net",
    rounds: Annotated[int | None, Option(help="Each takes one to four seconds of one core.  [default: 400]")] = None,
    minutes: Minutes = None,
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Teach a network a variant."""
    from durbar.experiments.training import adapting

    adapted = adapting.adapt(
        game, out, agent=agent, rounds=rounds, minutes=minutes, seed=seed, workers=workers, address=address
    )
    print(f"Play the network as {adapted}")


def exploit(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".')],
    agent: Annotated[str, Option(help="The agent that takes every other seat.")],
    out: Annotated[Path, Option(help="The folder for the best response. The same command resumes there.")],
    rounds: Annotated[int | None, Option(help="Of training.  [default: 400]")] = None,
    minutes: Minutes = None,
    objective: Annotated[str | None, Option(help="wins or returns.  [default: the game's own]")] = None,
    games: Annotated[int, Option(help="On fresh seeds, to judge the result.")] = 4000,
    simulations: Annotated[
        int | None, Option(help="The best response's.  [default: both none, and more than the agent's]")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Find a best response to an agent, to see how beatable it is."""
    from durbar.experiments.report.terminal import show_study
    from durbar.experiments.studies import exploiting
    from durbar.experiments.wording import display

    exploiting.exploit(
        game,
        agent,
        out,
        rounds,
        workers,
        address,
        minutes=minutes,
        games=games,
        simulations=simulations,
        objective=objective,
        seed=seed,
        say=display.say,
    )
    show_study(out)


def self_play(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".')],
    out: Annotated[Path, Option(help="The Parquet file to write. The same command resumes it.")],
    games: Annotated[int, Option(help="Games to play.")],
    agent: Annotated[str, Option(help="The net that plays every seat.")] = "net(simulations=32)",
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Export self-play positions, with search's policies and the outcomes."""
    from durbar.experiments.training.export import export_self_play

    rows = export_self_play(game, out, games=games, agent=agent, seed=seed, workers=workers, address=address)
    print(f"Wrote {rows:,} positions from {games:,} games to {out}.")


def tune(
    game: Annotated[str, Argument(help='Such as "ra(players=4)".')],
    start: Annotated[str, Option(help="The heuristic to start from.")] = "heuristic",
    weight: Annotated[list[str] | None, Option(help="Give it once for each.  [default: all that change play]")] = None,
    generations: Annotated[int, Option(help="Generations of CMA-ES.")] = 30,
    population: Annotated[int, Option(help="Candidates in a generation.")] = 16,
    games: Annotated[int, Option(help="Games for each candidate.")] = 2000,
    confirm: Annotated[int, Option(help="Games on fresh seeds, to judge the result.")] = 20_000,
    step: Annotated[float, Option(help="How far weights vary at first, as a share of their size.")] = 0.3,
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
    out: Annotated[Path | None, Option(help="A folder to keep the search and its result in.")] = None,
) -> None:
    """Tune the weights of a game's heuristic by tournament."""
    from durbar.experiments.studies import tuning

    tuned = tuning.tune(
        game,
        start=start,
        weights=weight or (),
        generations=generations,
        population=population,
        games=games,
        confirm=confirm,
        step=step,
        out=out,
        seed=seed,
        workers=workers,
        address=address,
    )
    print(tuned.spec)
    print(
        f"Against a table of {start}, on fresh seeds, it wins {tuned.win_rate:.1%} of {tuned.games:,} games "
        f"(95% interval {tuned.ci_low:.1%} to {tuned.ci_high:.1%}; even is {tuned.even:.1%})."
    )
    print("It is stronger." if tuned.is_stronger else "That does not show it to be stronger: keep the old weights.")
