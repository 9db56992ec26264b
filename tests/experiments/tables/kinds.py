"""Every command, kind of game and kind of agent, with the smallest budgets. A new one of any must be added here."""

import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from durbar.experiments.cli.main import app
from tests.guess import write_game

ROOT = Path(__file__).parents[3]


class Game(NamedTuple):
    spec: str
    vary: str


GAMES = {
    "built-in": Game("ra(players=2,ra_limit=2)", "track_size=8,6"),
    "compiled": Game("hog:Hog(goal=8)", "head_start_1=0,1"),
    "python": Game("guess:Guess", "cards=4,3"),
    "script": Game("race:Race", "goal=4,5"),
    "hidden hands": Game("kuhn_poker", "players=2,3"),
    "rewards": Game("coins:Coins", "cards=4,3"),
    "simultaneous": Game("goofspiel(num_cards=3)", "num_cards=3,4"),
}
AGENTS = {
    "mcts": "mcts(simulations=2)",
    "ismcts": "ismcts(simulations=2)",
    "net": "net(simulations=2)",
    "model": "model(evaluator=brain:load)",
    "bot": "brain:Bot",
    "optimal": "optimal",
    "trained": "net(path=trained/network.safetensors)",
}
OUT = "--workers 0 --out out"
COMMANDS = {
    "run": "run --game {game} --agent {agent} --agent random --games 2 " + OUT,
    "league": "league out --game {game} --add random {agent} --games 2 --workers 0",
    "calibrate": "calibrate {game} --agent {agent} --seconds 0.00001",
    "assess": "assess {game} --agent random --agent {agent} --games 4 " + OUT,
    "compare": "compare {game} --vary {vary} --agent {agent} --games 20 " + OUT,
    "balance": "balance --game {game} --vary {vary} --agent {agent} --games 10 " + OUT,
    "worth": "worth {game} --agent {agent} --games 20 " + OUT,
    "advise": "advise position.toml --agent {agent} --rollouts 4 --trust",
    "review": "review played 0 --agent {agent} --rollouts 4",
    "analyse": "analyse played luck --agent {agent} --games 2",
    "play": "play {game} --agent {agent} --hints {agent} --seed 1 --save game.json",
    "self-play": "self-play {game} --agent {agent} --games 1 " + OUT,
    "train": "train training.toml " + OUT,
    "adapt": "adapt {game} --agent {agent} --rounds 2 " + OUT,
    "exploit": "exploit {game} --agent {agent} --rounds 2 --games 4 " + OUT,
    "tune": "tune {game} --generations 1 --population 4 --games 4 --confirm 4 " + OUT,
    "check": "check {game} --games 2",
    "report": "report played",
    "replay": "replay played 1",
    "status": "status played",
    "agents": "agents {game}",
    "components": "components {game}",
}
TAKE_NO_GAME = {"games", "new", "serve", "trust"}  # the games that `serve` offers are tried in tests/experiments/web
TRAIN = {"train", "adapt", "exploit"}

BRAIN = """
import numpy as np

def load(game, **parameters):
    even = 1 / game.num_players()
    return lambda seen, legal: (np.zeros(legal.shape), np.full((len(legal), game.num_players()), even))

class Bot:
    def __init__(self, game, seat, seed):
        self.random = np.random.default_rng(seed)

    def step(self, state):
        return self.random.choice(state.legal_actions())
"""
RACE = """
from durbar.engine import Script

class Race(Script):
    players: int = 2
    goal: int = 4

    def set_up(self):
        self.seat = 0

    def turn(self):
        if (yield self.choose(self.seat, ["walk", "leap"])) == "walk":
            self.points[self.seat] += 1
        else:
            self.points[self.seat] += yield self.chance([-1, 3])
        self.seat = 1 - self.seat
        self.turns = getattr(self, "turns", 0) + 1

    def is_over(self):
        return max(self.points) >= self.goal or getattr(self, "turns", 0) == 6

    def view(self, seat):
        return {"points": list(self.points), "seat": self.seat}
"""


def furnish():
    """Write the users' games and agents into the current folder."""
    rewarded = ("IMPERFECT", "PERFECT"), ("if player else self.past[1:]", ""), ("Model.TERMINAL", "Model.REWARDS")
    write_game(*rewarded, ("Guess", "Coins"), ('"guess"', '"coins"'))
    Path("guess.py").rename("coins.py")
    write_game()
    shutil.copy(ROOT / "examples/hog/hog.py", ".")
    Path("brain.py").write_text(BRAIN)
    Path("race.py").write_text(RACE)


def durbar(line, typed="hint\nquit\n"):
    """What the command printed. An error is raised as it is."""
    return CliRunner().invoke(app, shlex.split(line), input=typed, catch_exceptions=False).output


def command_line(command, game, agent):
    if command == "train":
        league = (
            f"[self_play]\nopponents = [{agent!r}]\npositions = 64\n[evaluation]\nopponents = ['random']\ngames = 4\n"
        )
        Path("training.toml").write_text(f"game = {game.spec!r}\nrounds = 2\n{league}")
    return COMMANDS[command].format(game=shlex.quote(game.spec), vary=game.vary, agent=shlex.quote(agent))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
