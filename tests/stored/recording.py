"""What the pinning tests observe, through the public interface alone, so that it runs under any release.

`python tests/stored/recording.py FOLDER CLONE` writes them for the Durbar that is installed, whose docs are in CLONE.
"""

import dataclasses
import inspect
import json
import random
import re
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
AGENTS = [f"net(version=2,simulations={n})" for n in (0, 5, 24)]  # those that no earlier folder holds
# docs/extending.md promises all of these modules, and of the others what the docs show.
PROMISED = [
    "durbar.engine",
    "durbar.engine.compiled",
    "durbar.engine.kernel",
    "durbar.engine.randomness",
    "durbar.engine.ruleset",
    "durbar.agents",
    "durbar.experiments",
]
SHOWN = ["durbar.agents.playbook", "durbar.experiments.analysis.plots", "durbar.experiments.launcher"]
# The docs set these words as code, but for other things than the Python names that are spelt alike.
NAMESAKES = {"save", "say", "show", "svg"}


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
        and (getattr(value, "__module__", None) == module.__name__ or (name.isupper() and type(value) is int))
    ]


def describe(value):
    if inspect.isclass(value):
        is_ours = dataclasses.is_dataclass(value) or inspect.isfunction(vars(value).get("__init__"))
        return {"members": members(value), "parameters": parameters(value) if is_ours else []}
    return {"parameters": parameters(value)} if inspect.isfunction(value) else {}


def documented_words(clone):
    """Every word that a user's docs, examples or notebooks set as code."""
    pages = [path for path in (clone / "README.md", *clone.glob("docs/*.md")) if path.name != "architecture.md"]
    code = [span for page in pages for span in re.findall(r"```.*?```|`[^`]+`", page.read_text(), re.DOTALL)]
    code += [path.read_text() for path in (*clone.glob("examples/**/*.py"), *clone.glob("notebooks/*.py"))]
    for notebook in clone.glob("notebooks/*.ipynb"):
        cells = json.loads(notebook.read_text())["cells"]
        code += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return set(re.findall(r"\w+", "\n".join(code))) - NAMESAKES


def python_interface(words):
    found = {}
    for module in map(import_module, PROMISED + SHOWN):
        is_for_plugins = module.__name__.startswith("durbar.engine.")
        for name in public_names(module):
            if module.__name__ in SHOWN and name not in words:
                continue
            described = describe(getattr(module, name))
            if "members" in described and not is_for_plugins:
                described["members"] = [member for member in described["members"] if member in words]
            if name == "Features":  # the docs name it, and do not show how one is made
                described = {}
            if "parameters" in described and not is_for_plugins:
                described["parameters"] = shown_parameters(described["parameters"], words)
            found[f"{module.__name__}.{name}"] = described
    return found


def shown_parameters(written, words):
    """All that can be given by place, and the keywords that the docs show."""
    return [one for one in written if not re.match(r"\*\w+", one) or re.search(r"\w+", one)[0] in words]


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


def record(folder, clone):
    write(folder / "python.json", python_interface(documented_words(clone)))
    write(folder / "commands.json", commands())
    pairs = {f"{game} {agent}": (game, agent) for game in TABLES for agent in AGENTS}
    with tempfile.TemporaryDirectory() as runs:
        played = {key: tournament_games(*pairs[key], Path(runs, str(index))) for index, key in enumerate(pairs)}
    write(folder / "tournaments.json", played)
    asked = {key: pair for key, pair in pairs.items() if pair[0] in ("ra(players=3)", "rajas(players=3)", "maharaja")}
    write(folder / "moves.json", {key: bot_moves(*pair) for key, pair in asked.items()})


if __name__ == "__main__":
    record(Path(sys.argv[1]), Path(sys.argv[2]))
