"""Speed on one core, beside baselines measured in the same run. `make bench` runs this.

Times are CPU time, and each figure is the best of a few rounds, so that other work on the machine matters less.
"""

import argparse
import random
import time
from collections.abc import Callable

import numpy as np
import pyspiel
from learning import environment_steps_per_second, evaluations_per_second, guided_simulations_per_second
from open_spiel.python.algorithms import mcts
from open_spiel.python.games import tic_tac_toe  # noqa: F401 (registers python_tic_tac_toe)

from durbar.agents import make_agent
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import load_game

ROUNDS, SECONDS = 3, 0.7


def rate(work: Callable[[], float]) -> float:
    """Units of work a second. `work` does some, and says how many."""
    work()  # compiles
    best = 0.0
    for _ in range(ROUNDS):
        done, started = 0.0, time.process_time()
        while (seconds := time.process_time() - started) < SECONDS:
            done += work()
        best = max(best, done / seconds)
    return best


def python_loop(game: pyspiel.Game) -> float:
    """Actions a second of a plain Python loop that plays at random."""

    def play() -> int:
        state, actions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, odds = zip(*state.chance_outcomes())  # noqa: B905 (the check would slow the yardstick)
                state.apply_action(random.choices(outcomes, odds)[0])
            else:
                state.apply_action(random.choice(state.legal_actions()))
            actions += 1
        return actions

    return rate(play)


def match_loop(spec: str, agent_spec: str, games: int, rivals: str = "") -> tuple[float, float]:
    """Actions a second and games a second, of the bare match loop. With `rivals`, the agent takes each seat in turn."""
    game, seeds = load_game(spec), np.random.default_rng(1)
    agents, lengths = [load_agent(one, game) for one in (agent_spec, rivals or agent_spec)], []
    seatings = (1 - np.eye(game.num_players(), dtype=int))[np.arange(games) % game.num_players()] * bool(rivals)

    def play() -> int:
        luck = seeds.integers(2**62, size=games), seeds.integers(2**31, size=seatings.shape)
        lengths.append(play_games(game.ruleset, [agent.player for agent in agents], seatings, *luck).lengths.mean())
        return games

    games_a_second = rate(play)
    return games_a_second * float(np.mean(lengths)), games_a_second


def simulations(game: pyspiel.Game, bot: pyspiel.Bot, budget: int) -> float:
    """Simulations a second, over decisions from all through one random game."""
    generator, state, positions = random.Random(1), game.new_initial_state(), []
    while not state.is_terminal():
        if not state.is_chance_node() and len(state.legal_actions()) > 1:
            positions.append(state.clone())
        state.apply_action(generator.choice(state.legal_actions()))
    positions = positions[:: len(positions) // 8]

    def search() -> int:
        for position in positions:
            bot.step(position)
        return budget * len(positions)

    return rate(search)


def show(what: str, figure: str, ratio: str = "", target: str = "") -> None:
    print(f"{what:<54}{figure:>44}  {ratio:>18}  {target and f'target {target}'}", flush=True)


def rules(yardstick: float) -> None:
    for spec, games, target in ("ra", 5000, "35"), ("rajas", 300, "6"), ("maharaja", 30, "2"):
        actions, whole = match_loop(spec, "random", games)
        figure = f"{actions:,.0f} actions/s, {whole:,.0f} games/s"
        show(f"{spec}, random playouts", figure, f"{actions / yardstick:.1f} yardsticks", target)
        actions, whole = match_loop(spec, "heuristic", games // 10)
        figure = f"{actions:,.0f} actions/s, {whole:,.0f} games/s"
        show(
            f"{spec}, heuristic games",
            figure,
            f"{actions / yardstick:.1f} yardsticks",
            "50 games/s" * (spec == "maharaja"),
        )
    ours, theirs = python_loop(load_game("ra")), python_loop(pyspiel.load_game("python_tic_tac_toe"))
    show("python_tic_tac_toe through OpenSpiel", f"{theirs:,.0f} actions/s")
    show("ra through OpenSpiel", f"{ours:,.0f} actions/s", f"{ours / theirs:.1f} times", "4")


def search(yardstick: float) -> None:
    ra, backgammon, seeds = load_game("ra"), load_game("backgammon"), np.random.RandomState(1)
    stock_bot = mcts.MCTSBot(ra, 1, 50, mcts.RandomRolloutEvaluator(1, seeds), solve=False, random_state=seeds)
    stock = simulations(ra, stock_bot, 50)
    ours = simulations(ra, make_agent("mcts(simulations=400,playouts=random)", ra), 400)
    native = simulations(backgammon, make_agent("openspiel_mcts(simulations=50)", backgammon), 50)
    show("stock Python MCTSBot on ra", f"{stock:,.0f} simulations/s")
    show("stock C++ MCTSBot on backgammon", f"{native:,.0f} simulations/s")
    show("mcts on ra, random playouts", f"{ours:,.0f} simulations/s", f"{ours / stock:.0f} times Python", "50")
    informed = simulations(ra, make_agent("mcts(simulations=400)", ra), 400)
    show("mcts on ra, informed playouts", f"{informed:,.0f} simulations/s")


def learning(yardstick: float) -> None:
    show("net(version=1) on ra", f"{guided_simulations_per_second():,.0f} simulations/s", "", "50,000")
    steps = environment_steps_per_second()
    show("ra in the batched environment", f"{steps:,.0f} steps/s", f"{steps / yardstick:.1f} yardsticks", "2")


def networks(yardstick: float) -> None:
    for spec, games, target in ("ra", 200, "100"), ("rajas", 100, "20"), ("maharaja", 10, "5"):
        ours, theirs = evaluations_per_second(spec, rate)
        show(f"{spec}, net's values", f"{ours:,.0f} evaluations/s")
        for size in dict.fromkeys([1, max(theirs, key=theirs.__getitem__)] if theirs else []):
            show(
                f"{spec}, the same in JAX at batch {size}",
                f"{theirs[size]:,.0f} evaluations/s",
                f"{theirs[size] / ours:.2f} of ours",
            )
        quick = match_loop(spec, "net(simulations=0)", games)[1]
        show(f"{spec}, net(simulations=0) in every seat", f"{quick:,.0f} games/s", "", target)


def seats(yardstick: float) -> None:
    for spec, games in ("ra", 200), ("rajas", 60), ("maharaja", 12):
        old, new, quick = (
            1000 / match_loop(spec, agent, games, "heuristic")[1]
            for agent in ("net(version=2)", "net", "net(simulations=0)")
        )
        show(f"{spec}, one seat of version 2, net, and no search", f"{old:.1f}, {new:.1f}, {quick:.1f} ms")


PARTS = {"rules": rules, "search": search, "networks": networks, "seats": seats, "learning": learning}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    only = parser.parse_args().only
    measure = python_loop(pyspiel.load_game("pig"))
    show("The yardstick: a Python loop on OpenSpiel's C++ pig", f"{measure:,.0f} actions/s")
    for name in [only] if only else PARTS:
        PARTS[name](measure)
