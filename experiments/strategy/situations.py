"""The position that a file describes, in any game. Without a notation, that is by the actions that lead to it."""

from os import PathLike
from pathlib import Path

import pyspiel

from durbar.engine.games import AnyGame, playable
from durbar.engine.inputs import find, folded, naming, parse_spec, read_toml, require
from durbar.engine.loading.positions import FORMAT_VERSION, load_position
from durbar.engine.loading.registry import running
from durbar.engine.loading.trusting import Consent, check_modules
from durbar.experiments.storage.references import check_paths, modules


def read_situation(file: str | PathLike[str], consent: Consent = False) -> pyspiel.State:
    path = Path(file)
    given = read_toml(path)
    with naming(str(path)):
        table = folded(given)
        spec, then = table.pop("game", None), table.pop("then", [])
        is_bare = table in ({}, {"format_version": FORMAT_VERSION}) and isinstance(spec, str)
        is_bare = is_bare and "components" not in folded(parse_spec(spec)[1])
    if not is_bare:
        return load_position(path, trust=consent)
    check_paths(spec, (), path)
    check_modules(modules(spec), path, consent)
    with naming(str(path)):
        game = playable(spec)
    if game.ruleset and game.ruleset.notation:
        return load_position(path, trust=True)
    with naming(f"{path}: then"), running(game.name):
        require(isinstance(then, list) and all(isinstance(one, str) for one in then), "should list action strings")
        return _after(game, then)


def _after(game: AnyGame, steps: list[str]) -> pyspiel.State:
    state = game.after([])
    for step in steps:
        require(not state.is_terminal(), f"the game is over before {step!r}; leave that out")
        names = {action: state.action_to_string(state.current_player(), action) for action in state.legal_actions()}
        name = find("action", step, names.values())
        actions = [action for action in names if names[action] == name]
        require(len(actions) == 1, f"{len(actions)} actions are called {name!r}; give each a name of its own")
        state.apply_action(actions[0])
    return state
