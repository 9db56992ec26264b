"""PPO on two-player Ra with PyTorch, and then a tournament: `python examples/ppo.py OUT`. It needs `pip install torch`.

The learner takes each seat in half of its games, against the heuristic. Its reward is the result, plus a little for
each point of its lead, which says more about a game than who won it.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from durbar.agents import BatchedEnvironment
from durbar.experiments import run

GAME = "ra(players=2)"
GAMES, STEPS, MINIBATCH, EPOCHS = 256, 48, 1024, 2  # games for each seat, and steps of each between updates
LEARNING_RATE, CLIP, SMOOTHING, ENTROPY, POINT = 3e-3, 0.2, 0.9, 0.01, 0.02


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int, width: int = 64) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.policy, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def forward(self, observations: torch.Tensor, legal: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-probabilities of the actions, and the reward that the mover expects."""
        hidden = self.body(observations)
        return self.policy(hidden).masked_fill(~legal, -1e9).log_softmax(1), self.value(hidden)[:, 0]


def train(path: Path, updates: int = 150, seed: int = 0) -> None:
    torch.manual_seed(seed)
    envs = [BatchedEnvironment(GAME, GAMES, agents={1 - seat: "heuristic"}, seed=2 * seed + seat) for seat in (0, 1)]
    network = Network(envs[0].observation_size, envs[0].action_count)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, updates)
    for env in envs:
        env.reset()
    for update in range(1, updates + 1):
        played = [collect(network, env, seat) for seat, env in enumerate(envs)]
        *batch, leads = (torch.cat(parts) for parts in zip(*played, strict=True))
        learn(network, optimizer, batch)
        schedule.step()
        if update % 10 == 0:
            print(f"update {update}: mean lead {leads.mean():+.1f} points", flush=True)
    torch.save(network.state_dict(), path)


@torch.no_grad()
def collect(network: Network, env: BatchedEnvironment, seat: int) -> list[torch.Tensor]:
    """Observations, legal actions, actions, their log-probabilities, advantages, value targets, and final leads."""
    step, rows = env.look(), []
    for _ in range(STEPS):
        seen, legal = torch.from_numpy(step.observations), torch.from_numpy(step.legal)
        logs, values = network(seen, legal)
        actions = torch.multinomial(logs.exp(), 1)
        step = env.step(actions[:, 0].numpy())
        lead = step.scores[:, seat] - step.scores[:, 1 - seat]
        outcome = map(torch.from_numpy, (step.rewards[:, seat] + POINT * lead, step.done, lead))
        rows.append((seen, legal, actions, logs.gather(1, actions), values, *outcome))
    seen, legal, actions, logs, values, rewards, done, leads = map(torch.stack, zip(*rows, strict=True))
    advantages, running = torch.zeros_like(values), torch.zeros(GAMES)
    following = network(torch.from_numpy(step.observations), torch.from_numpy(step.legal))[1]
    for now in reversed(range(STEPS)):  # generalised advantage estimation
        running = rewards[now] - values[now] + (following + SMOOTHING * running) * ~done[now]
        advantages[now], following = running, values[now]
    return [part.flatten(0, 1) for part in (seen, legal, actions, logs, advantages, advantages + values)] + [
        leads[done]
    ]


def learn(network: Network, optimizer: torch.optim.Optimizer, batch: list[torch.Tensor]) -> None:
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(batch[0])).split(MINIBATCH):
            seen, legal, actions, old_logs, advantages, targets = (part[rows] for part in batch)
            logs, values = network(seen, legal)
            ratios = (logs.gather(1, actions) - old_logs).exp()[:, 0]
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
            entropy = -(logs.exp() * logs).sum(1).mean()
            optimizer.zero_grad()
            ((values - targets).square().mean() - gain - ENTROPY * entropy).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()


def load(game, path: str):
    """The factory for `model(evaluator=ppo:load,path=...)`. It runs once in each worker."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = Network(game.observation_tensor_size(), game.num_distinct_actions()).to(device)
    network.load_state_dict(torch.load(path, map_location=device, weights_only=True))

    @torch.no_grad()
    def evaluate(observations: np.ndarray, legal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs, values = network(torch.from_numpy(observations).to(device), torch.from_numpy(legal).to(device))
        wins = torch.sigmoid(2 * values)  # a rough chance to win, which only search would use
        return logs.cpu().numpy(), torch.stack([wins, 1 - wins], 1).cpu().numpy()

    return evaluate


def main(out: Path, updates: int = 150) -> dict[str, float]:
    """Returns the trained network's win rate against each rival."""
    torch.set_num_threads(1)  # the network is too small to gain from more
    out.mkdir(parents=True, exist_ok=True)
    train(out / "ppo.pt", updates)
    mine, rates = {"name": "ppo", "spec": f"model(evaluator=ppo:load,path={out / 'ppo.pt'})"}, {}
    for rival in "baseline", "heuristic":
        config = {"game": GAME, "agents": [mine, rival], "games": 2000, "seed": 1}
        results = run(config, out / rival, workers=0)
        rates[rival] = float(results.loc[results["agent"] == "ppo", "win"].mean())
        print(f"PPO won {rates[rival]:.1%} against {rival}; see durbar report {out / rival}")
    return rates


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/ppo"))
