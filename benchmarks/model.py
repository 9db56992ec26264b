"""One small NumPy network in every seat of Ra: as a `model`, and as a `step` bot. CPU time of whole runs."""

import tempfile
import time
from pathlib import Path

import numpy as np

from durbar.experiments import run


def network(game, width=64):
    random, seats = np.random.default_rng(0), game.num_players()
    first = random.normal(0, 0.1, (game.observation_tensor_size(), width)).astype(np.float32)
    second = random.normal(0, 0.1, (width, game.num_distinct_actions() + seats)).astype(np.float32)

    def evaluate(observations, legal):
        outputs = np.maximum(observations @ first, 0) @ second
        return outputs[:, seats:], outputs[:, :seats]

    return evaluate


class Stepper:
    evaluate = None

    def __init__(self, game, seat, seed):
        Stepper.evaluate = Stepper.evaluate or network(game)

    def step(self, state):
        legal = state.legal_actions()
        logits, _ = Stepper.evaluate(np.array([state.observation_tensor()], np.float32), None)
        return legal[logits[0, legal].argmax()]


def games_per_second(agent, games):
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        run({"game": "ra(players=4)", "agents": [agent], "games": games}, Path(folder, "run"), workers=0)
        return games / (time.process_time() - started)


if __name__ == "__main__":
    model = "model(evaluator=model:network)"
    games_per_second(model, 10)  # loads and compiles
    stepping, batched = games_per_second("model:Stepper", 100), games_per_second(model, 4000)
    print(f"step bot: {stepping:,.0f} games/s; model: {batched:,.0f} games/s, {batched / stepping:.0f} times as many")
