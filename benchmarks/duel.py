"""One agent against a table of another, in this process, with seats rotated. For quick trials while developing.

python benchmarks/duel.py "ra(players=4)" heuristic baseline --games 4000 --seed 1
"""

import argparse
import time

import numpy as np

from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import load_game


def duel(spec: str, challenger: str, opponent: str, games: int, seed: int) -> str:
    game = load_game(spec)
    seats, agents = game.num_players(), [load_agent(challenger, game), load_agent(opponent, game)]
    players = [agent.player for agent in agents]
    blocks, random = -(-games // seats), np.random.default_rng(seed)
    seatings = np.tile(1 - np.eye(seats, dtype=int), (blocks, 1))
    chance_seeds, seat_seeds = (
        random.integers(2**62, size=blocks).repeat(seats),
        random.integers(2**31, size=seatings.shape),
    )
    play_games(game.ruleset, players, seatings[:0], chance_seeds[:0], seat_seeds[:0])
    started = time.process_time()
    played = play_games(game.ruleset, players, seatings, chance_seeds, seat_seeds)
    seconds, first = time.process_time() - started, played.ranks == 1
    wins = (first / first.sum(axis=1, keepdims=True))[seatings == 0].reshape(blocks, seats).mean(axis=1)
    return (
        f"{challenger} against {opponent}: wins {wins.mean():.1%} +/- {1.96 * wins.std(ddof=1) / blocks**0.5:.1%} of "
        f"{len(seatings):,} games; mean score {played.scores[seatings == 0].mean():.1f} to "
        f"{played.scores[seatings == 1].mean():.1f}; {played.periods.mean():.1f} {game.ruleset.period_name}s and "
        f"{played.lengths.mean():.0f} actions a game; {len(seatings) / seconds:,.1f} games/s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("challengers", nargs="+")
    parser.add_argument("opponent")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for challenger in arguments.challengers:
        print(duel(arguments.game, challenger, arguments.opponent, arguments.games, arguments.seed), flush=True)
