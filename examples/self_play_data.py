"""Export self-play as Parquet, and fit a linear model of who wins."""

from pathlib import Path

import numpy as np
import pandas as pd

from durbar.experiments import export_self_play


def main(path: Path, games: int = 120) -> float:
    """Returns how often the model names the winner, in games that it has not seen."""
    if not path.exists():
        export_self_play("ra(players=4)", path, games=games, agent="net(simulations=8)", workers=0)
    rows = pd.read_parquet(path, columns=["game_id", "observation", "lead", "win"])
    observations, leads, wins = (np.stack(rows[name]) for name in ("observation", "lead", "win"))
    unseen = rows["game_id"].to_numpy() % 3 == 0
    known = observations[~unseen]
    ridge = len(known) / 10 * np.eye(known.shape[1])
    weights = np.linalg.solve(known.T @ known + ridge, known.T @ leads[~unseen])
    guesses = (observations[unseen] @ weights).argmax(axis=1)
    return float(wins[unseen][np.arange(len(guesses)), guesses].mean())


if __name__ == "__main__":
    share = main(Path("runs/self-play.parquet"))
    print(f"The model names the winner in {share:.0%} of positions; a guess would in 25%.")
