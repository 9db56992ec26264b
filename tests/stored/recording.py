"""What the pinning tests observe, through the public interface alone, so that it runs under any release.

`python tests/stored/recording.py FOLDER` writes these observations for the Durbar that is installed.
"""

import dataclasses
import inspect
import json
import random
import sys
import tempfile
import zlib
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import typer

from durbar.agents import BatchedEnvironment, make_agent, search
from durbar.engine import load_game
from durbar.experiments import run

TABLES = [f"ra(players={n})" for n in (2, 3, 4, 5)] + [f"rajas(players={n})" for n in (2, 3, 4)] + ["maharaja"]
AGENTS = [
    "baseline",
    "heuristic(version=1)",
    "flat_mc(version=1,simulations=12)",
    "flat_mc(playouts=random,simulations=4)",
    "mcts(version=1,simulations=40)",
    "mcts(version=1,simulations=24,expand_after=1,exploration=0.4,horizon=1,depth=30)",
    "mcts(playouts=random,simulations=12,expand_after=2)",
    "net(version=1,simulations=0)",
    "net(version=1,simulations=5)",
    "net(version=1,simulations=24)",
]
MODULES = [
    "durbar.engine",
    "durbar.engine.compiled",
    "durbar.engine.kernel",
    "durbar.engine.randomness",
    "durbar.engine.ruleset",
    "durbar.agents",
    "durbar.agents.playbook",
    "durbar.experiments",
    "durbar.experiments.analysis.plots",
]


def digest(actions):
    return f"{len(actions)} actions, {zlib.crc32(np.asarray(actions, '<i2').tobytes()):08x}"


def tournament_games(game, agent, folder):
    """Games of `agent` in seat 0 against the heuristic: a digest of each game's actions, and its scores."""
    agents = [{"spec": agent, "name": "pinned"}] + ["heuristic(version=1)"] * (load_game(game).num_players() - 1)
    games = 2 if game == "maharaja" else 3
    results = run({"game": game, "agents": agents, "schedule": "fixed", "games": games, "seed": 7}, folder, workers=0)
    scores = results.groupby("game_id")["score"].agg(list)
    actions = pd.concat(map(pd.read_parquet, sorted(folder.glob("tables/actions/*.parquet"))))
    return [f"{digest(played)}, scores {scores[index]}" for index, played in enumerate(actions["actions"])]


def bot_moves(game, agent, decisions=40):
    """The first moves of a table of `agent`, asked one by one as OpenSpiel bots."""
    loaded, luck, moves = load_game(game), random.Random(11), []
    state, bots = loaded.new_initial_state(), [make_agent(agent, loaded, s, 5 + s) for s in range(loaded.num_players())]
    while len(moves) < decisions and not state.is_terminal():
        if state.is_chance_node():
            outcomes = state.chance_outcomes()
            state.apply_action(outcomes[int(luck.random() * len(outcomes))][0])
        else:
            action = bots[state.current_player()].step(state)
            moves.append(state.action_to_string(action))
            state.apply_action(action)
    return "; ".join(moves)


def searches(game):
    """What `search` finds, ten moves apart, on an evaluator whose arithmetic is exact."""
    env = BatchedEnvironment(game, 2, seed=3)

    def evaluator(observations, legal):
        keys = np.array([zlib.crc32(np.round(row * 64).astype("<i4").tobytes()) for row in observations])[:, None]
        strengths = 1.0 + (keys >> 3 * np.arange(env.players)) % 8
        return (keys + 7 * np.arange(env.action_count)) % 5 / 4, strengths / strengths.sum(axis=1, keepdims=True)

    step, found = env.reset(), []
    for move in range(30):
        result = search(env, evaluator, simulations=24, seed=move)
        if move % 10 == 9:
            found.append(
                {
                    "actions": result.actions.tolist(),
                    "visits": result.visits[step.legal].tolist(),
                    "policies": result.policies[step.legal].astype(float).round(5).tolist(),
                    "values": result.values.ravel().astype(float).round(5).tolist(),
                }
            )
        step = env.step(result.actions)
    return found


def parameters(function):
    """Each parameter as it is written: `*name` if it is keyword-only, with `=default` if that is a plain value."""
    written = []
    for parameter in inspect.signature(function).parameters.values():
        star = {parameter.KEYWORD_ONLY: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        plain = isinstance(parameter.default, bool | int | float | str | tuple | None)
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}" if plain else "=..."
        written.append(f"{star}{parameter.name}{default}")
    return written


def members(kind):
    """A class's public attributes and fields, without those that it inherits from a library."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("durbar")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def public_names(module):
    if hasattr(module, "__all__"):
        return module.__all__
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and not isinstance(value, TypeVar)
        and (getattr(value, "__module__", None) == module.__name__ or (name.isupper() and isinstance(value, int)))
    ]


def describe(value):
    if inspect.isclass(value):
        is_ours = dataclasses.is_dataclass(value) or inspect.isfunction(vars(value).get("__init__"))
        return {"members": members(value), "parameters": parameters(value) if is_ours else []}
    return {"parameters": parameters(value)} if inspect.isfunction(value) else {}


def python_interface():
    modules = map(import_module, MODULES)
    found = {f"{m.__name__}.{name}": describe(getattr(m, name)) for m in modules for name in public_names(m)}
    return found | {"durbar.experiments.launcher.launch": describe(import_module("durbar.experiments.launcher").launch)}


def commands():
    """Each command's arguments in order, and its flags."""
    from durbar.experiments.cli.main import app

    return {
        name: {
            "arguments": [one.name for one in command.params if one.param_type_name == "argument"],
            "flags": [flag for one in command.params if one.param_type_name == "option" for flag in one.opts],
            "required": [one.name for one in command.params if one.required],
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def game_interface(game):
    loaded = load_game(game)
    state, luck, seen = loaded.new_initial_state(), random.Random(2), 0
    while not state.is_terminal():
        legal = state.legal_actions()
        words = "".join(state.action_to_string(action) for action in legal)
        seen = zlib.crc32(f"{legal}{words}".encode(), seen)
        seen = zlib.crc32(np.round(np.array(state.observation_tensor(0)) * 997).astype("<i4").tobytes(), seen)
        state.apply_action(legal[int(luck.random() * len(legal))])
    return {
        "parameters": loaded.get_type().parameter_specification,
        "view": sorted(loaded.new_initial_state().view()),
        "actions_and_observations": f"{seen:08x}",
    }


def write(path, table):
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    path.write_text(f"{{\n{lines}\n}}\n")


def record(folder):
    write(folder / "python.json", python_interface())
    write(folder / "commands.json", commands())
    write(folder / "games.json", {game: game_interface(game) for game in TABLES})
    write(folder / "searches.json", {game: searches(game) for game in TABLES})
    pairs = {f"{game} {agent}": (game, agent) for game in TABLES for agent in AGENTS}
    with tempfile.TemporaryDirectory() as runs:
        played = {key: tournament_games(*pairs[key], Path(runs, str(index))) for index, key in enumerate(pairs)}
    write(folder / "tournaments.json", played)
    asked = {key: pair for key, pair in pairs.items() if pair[0] in ("ra(players=3)", "rajas(players=3)", "maharaja")}
    write(folder / "moves.json", {key: bot_moves(*pair) for key, pair in asked.items()})


if __name__ == "__main__":
    record(Path(sys.argv[1]))
