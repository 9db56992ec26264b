"""How far `advise` and `review` can be trusted, and how long they take: python benchmarks/strategy.py GAME"""

import time
from typing import Annotated

import numpy as np
import pandas as pd
import pyspiel
import typer

from durbar.agents.agent import compiled
from durbar.agents.playing.appraiser import appraiser_for
from durbar.agents.playing.match import play_games
from durbar.agents.playing.rollouts import quick_agents
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.games import any_game
from durbar.experiments import advise
from durbar.experiments.statistics.clusters import Clusters
from durbar.experiments.strategy.reviewing import review_game

SEED, POSITIONS = 4001, 8  # of each game


def histories(game: pyspiel.Game, specs: list[str], seatings: np.ndarray) -> list[list[int]]:
    agents, random = [load_agent(spec, game) for spec in specs], np.random.default_rng(SEED)
    seeds = random.integers(2**62, size=len(seatings)), random.integers(2**62, size=seatings.shape)
    played = play_games(game.ruleset, list(map(compiled, agents)), seatings, *seeds, record=len(seatings))
    return [actions.tolist() for actions in played.actions]


def calibration(game: pyspiel.Game, judge: str, games: int) -> pd.DataFrame:
    """The chances that a review would show at random points of self-play without search, against who won."""
    agent, random, rows = load_agent(judge, game), np.random.default_rng(SEED), []
    appraiser, mirror = appraiser_for(agent), np.zeros((games, game.num_players()), int)
    for number, actions in enumerate(histories(game, [quick_agents(agent)[0].spec], mirror)):
        state, picked, chances = game.new_initial_state(), set(random.choice(len(actions), POSITIONS)), []
        for move, action in enumerate(actions):
            if move in picked:
                chances.append(appraiser.results(state.position, int(random.integers(2**62))))
            state.apply_action(action)
        won = np.add(state.returns(), 1 / game.num_players())
        rows += [(number, *pair) for seen in chances for pair in zip(seen, won, strict=True)]
    table = pd.DataFrame(rows, columns=["chance_seed", "chance", "won"])
    clusters, tenths, lines = (
        Clusters(table["chance_seed"].to_numpy()),
        np.minimum(10 * table["chance"], 9).astype(int).to_numpy(),
        [],
    )
    for tenth in np.unique(tenths):
        said, won = table["chance"][tenths == tenth], clusters.mean(table["won"].to_numpy(), tenths == tenth).clipped()
        lines.append((len(said), said.mean(), *won, won[0] - said.mean()))
    return pd.DataFrame(lines, columns=["positions", "said", "won", "ci_low", "ci_high", "error"]).round(3)


def reviews(game: pyspiel.Game, judge: str, games: int) -> None:
    """Of one `random` seat among heuristics."""
    seats, about = np.arange(games) % game.num_players(), any_game(game)
    played = histories(game, ["heuristic", "random"], np.eye(game.num_players(), dtype=int)[seats])
    review_game(game, played[0][:40], judge, rollouts=0)  # warms up
    seconds, worst, advice = [], {"given_away": 0, "points_given_away": 0}, []
    for seat, actions in zip(seats, played, strict=True):
        started = time.process_time()
        totals = review_game(game, actions, judge, rollouts=0).attrs["seats"]
        seconds.append(time.process_time() - started)
        worst = {name: count + (np.argmax(totals[name]) == seat) for name, count in worst.items()}
        for state in (about.after(actions[:length]) for length in range(0, len(actions), len(actions) // POSITIONS)):
            if state.current_player() >= 0:
                started = time.process_time()
                advise(state, judge)
                advice.append(time.process_time() - started)
    for name, times in ("review", seconds), ("advise", advice):
        print(f"{name}: {np.median(times):.3f} s of CPU time at the median, and at most {max(times):.3f}")
    print(f"Of {games} reviews, the random seat is worst by loss in {worst['given_away']}", end=", ")
    print(f"and by points in {worst['points_given_away']}.")


def main(
    game: str,
    judge: str = "net",
    games: Annotated[int, typer.Option(help="For the calibration.")] = 4000,
    reviewed: int = 40,
) -> None:
    if games:
        print(calibration(load_game(game), judge, games).to_string(index=False))
    if reviewed:
        reviews(load_game(game), judge, reviewed)


if __name__ == "__main__":
    typer.run(main)
