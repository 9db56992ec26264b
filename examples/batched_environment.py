"""The cross-entropy method on the batched environment: learn which actions of Ra to like, against a random player.

Every game is played by a policy of its own, so one call steps a whole population.
"""

import numpy as np

from durbar.agents import BatchedEnvironment


def main(games: int = 512, generations: int = 6) -> list[float]:
    """Returns the win rate of each generation."""
    env = BatchedEnvironment("ra(players=2)", games, agents={1: "random"}, seed=1)
    random, likings, win_rates = np.random.default_rng(1), np.zeros(env.action_count), []
    for _ in range(generations):
        policies = likings + random.normal(size=(games, env.action_count))
        step, over = env.reset(), np.zeros(games, bool)
        leads, wins = np.zeros(games), np.zeros(games)
        while not over.all():
            # A real learner would put `step.observations` through its model here.
            logits = policies + random.gumbel(size=policies.shape)
            step = env.step(np.where(step.legal, logits, -np.inf).argmax(axis=1))
            ended, over = step.done & ~over, over | step.done  # games start again by themselves: count the first
            leads[ended] = step.scores[ended, 0] - step.scores[ended, 1]
            wins[ended] = step.rewards[ended, 0] + 1 / env.players
        likings = policies[np.argsort(leads)[-games // 10 :]].mean(axis=0)
        win_rates.append(float(wins.mean()))
    return win_rates


if __name__ == "__main__":
    print("Wins by generation:", ", ".join(f"{rate:.0%}" for rate in main()))
