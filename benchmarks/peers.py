"""OpenSpiel's own learners on two rows of `learner.py`, with as much CPU time as `durbar train` has there.

    pip install torch dm-tree flax chex
    python benchmarks/peers.py [nfsp] [alpha_zero] [--cpu-minutes 8] [--out runs/peers]

Both have the settings of OpenSpiel's examples, but for those that favour them here: NFSP's optimiser is Adam, and
AlphaZero's network is a compiled MLP, which plays many times the games of its default ResNet.
"""

import argparse
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import psutil
import pyspiel
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import exploitability, mcts

from durbar.experiments import run, win_rates
from durbar.experiments.wording import words

WIDTH, DEPTH, UCT_C, SIMULATIONS = 256, 2, 1.41, 200  # AlphaZero plays with as many simulations as `net` does
GAMES, SEED = 100, 9009


def nfsp(seconds: float, out: Path) -> str:
    import torch
    from open_spiel.python.pytorch.nfsp import MODE, NFSP

    torch.set_num_threads(1)
    table, episodes = rl_environment.Environment("leduc_poker"), 0
    sizes = table.observation_spec()["info_state"][0], table.action_spec()["num_actions"], [128]
    settings = {"replay_buffer_capacity": 200_000, "epsilon_start": 0.06, "epsilon_end": 0.001}
    settings |= {"optimizer_str": "adam", "rl_learning_rate": 0.001, "sl_learning_rate": 0.001}
    agents = [NFSP(seat, *sizes, 2_000_000, 0.1, seed=seat, **settings) for seat in range(2)]
    end = time.process_time() + seconds
    while time.process_time() < end:
        step, episodes = table.reset(), episodes + 1
        while not step.last():
            step = table.step([agents[step.current_player()].step(step).action])
        for agent in agents:
            agent.step(step)

    def odds(state: pyspiel.State) -> dict[int, float]:
        table.set_state(state)
        with agents[state.current_player()].temp_mode_as(MODE.AVERAGE_POLICY):
            found = agents[state.current_player()].step(table.get_time_step(), is_evaluation=True).probs
        return {action: float(found[action]) for action in state.legal_actions()}

    value = exploitability.exploitability(table.game, policy.tabular_policy_from_callable(table.game, odds))
    return f"exploitable by {value:.3f} after {episodes:,} hands"


def alpha_zero(seconds: float, out: Path) -> str:
    """It runs in processes of its own and stops only at a count of steps, so it is ended from outside."""
    flags = {"game": "connect_four", "path": out.resolve(), "nn_model": "mlp", "nn_width": WIDTH, "nn_depth": DEPTH}
    flags |= {
        "actors": 1,
        "evaluators": 0,
        "max_steps": 0,
        "checkpoint_freq": 1,
        "verbosity": -1,
        "temperature_drop": 10,
    }
    command = [sys.executable, str(Path(__file__).with_name("quick_alpha_zero.py"))]
    if not out.exists():
        learner = psutil.Popen(command + [f"--{key}={one}" for key, one in flags.items()], stdout=subprocess.DEVNULL)
        family = [learner]
        while learner.poll() is None and sum(sum(one.cpu_times()[:2]) for one in family) < seconds:
            time.sleep(1)
            family = [learner, *learner.children(recursive=True)]
        for process in family:
            process.kill()
    step = max(int(name) for path in out.glob("checkpoint-*") if (name := path.name.split("-", 1)[1]).isdigit())
    agents = [{"name": "it", "spec": f"peers:AlphaZero(folder={out.resolve()},step={step})"}]
    config = {"game": "connect_four", "agents": [*agents, "openspiel_mcts(simulations=1000)"], "games": GAMES}
    found = win_rates(run(config | {"seed": SEED}, out.with_name(f"{out.name}-games"), workers=0)).loc["it"]
    return f"wins {words.percent(*found[['win_rate', 'ci_low', 'ci_high']])} of {GAMES} after {step} steps"


class AlphaZero:
    def __init__(self, game: pyspiel.Game, seat: int, seed: int, folder: str, step: int) -> None:
        options = {
            "random_state": np.random.RandomState(seed % 2**32),
            "child_selection_fn": mcts.SearchNode.puct_value,
        }
        self.step = mcts.MCTSBot(game, UCT_C, SIMULATIONS, _evaluator(folder, step), **options).step


@cache
def _evaluator(folder: str, step: int) -> mcts.Evaluator:
    from open_spiel.python.algorithms.alpha_zero import evaluator
    from quick_alpha_zero import Model

    game = pyspiel.load_game("connect_four")
    sizes = game.observation_tensor_shape(), game.num_distinct_actions(), WIDTH, DEPTH
    model = Model.build_model("mlp", *sizes, weight_decay=1e-4, learning_rate=1e-3, path=folder)
    model.load_checkpoint(step)
    return evaluator.AlphaZeroEvaluator(game, model)


def main() -> None:
    peers = {"nfsp": nfsp, "alpha_zero": alpha_zero}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", nargs="*", default=list(peers))
    parser.add_argument("--cpu-minutes", type=float, default=8)
    parser.add_argument("--out", type=Path, default=Path("runs/peers"))
    arguments = parser.parse_args()
    for name in arguments.peers:
        print(f"* {name}: {peers[name](60 * arguments.cpu_minutes, arguments.out / name)}", flush=True)


if __name__ == "__main__":
    main()
