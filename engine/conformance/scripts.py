"""The checks for a script, beyond those that it passes whenever it is loaded."""

import json
import os
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from durbar.engine.conformance.trial import Broken, Check, Trial
from durbar.engine.kernel import CHANCE
from durbar.engine.loading.registry import IN_MEMORY, load_game
from durbar.engine.script.leaks import STEPS, leaks_of, view_of
from durbar.engine.script.source import place_of
from durbar.engine.script.survey import head_starts_lost, random_games
from durbar.engine.script.values import in_order, text_of
from durbar.engine.script.variant import Variant

COMPARED_STEPS, VIEWS = 2000, 500
HASH_SEEDS = "1", "2"  # one of them at least is not this process's


def _views(trial: Trial) -> str:
    """A view shows only what its seat has seen, and changes nothing"""
    variant, differ = trial.game.game.variant, False
    for state, _ in trial.steps(VIEWS):
        if not state.is_chance_node():
            before = str(state)
            first, *others = (view_of(state.play, seat) for seat in range(variant.players))
            differ = differ or any(other != first for other in others)
            if str(state) != before:
                raise Broken(f"view changes the game, which it must only read ({place_of(variant.script, 'view')})")
    trial.said = []
    if trial.game.hidden_information and (leak := leaks_of(variant, 0, 2 * STEPS).view):
        raise Broken(leak)
    if differ and not trial.game.hidden_information:
        return (
            "every choice and outcome is public, so what a view leaves out, such as a rival's chips, can simply be "
            "counted, and search counts it. To hide something, give seen_by"
        )
    return ""


def _points(trial: Trial) -> str:
    """Its points are numbers throughout"""
    for state, _ in trial.steps(VIEWS):
        state.scores()
    return head_starts_lost(trial.game.game.variant.changed(head_start_0=1))


def _repeats_elsewhere(trial: Trial) -> str:
    """Another process is given the same options and points"""
    game = trial.game
    if game.reference.startswith(f"{IN_MEMORY}:"):
        return "this was not tried, as no other process could import the script"
    folders = [str(folder) for code in game.code for folder in code.folders]
    ours = _course(game.game.variant)
    for seed in HASH_SEEDS:
        command = [sys.executable, "-P", "-m", __name__, game.spec, *folders]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONHASHSEED": seed})
        if done.returncode:
            raise Broken(f"it cannot be played there: {done.stderr.strip().splitlines()[-1]}")
        for own, other in zip_longest(ours, json.loads(done.stdout.splitlines()[-1]), fillvalue=ours[-1]):
            if own[0] != other[0]:
                raise Broken(
                    f"the options differ between runs: {own[0]:.100} here, and {other[0]:.100} there ({own[1]}). A set "
                    "of strings has another order in each process, so sort it before you pop, slice or loop over it"
                )
    return ""


def _course(variant: Variant) -> list[Any]:
    """What some random games ask for, step by step, and where."""
    course = []
    for play in random_games(variant, COMPARED_STEPS):
        mover, options, _, _ = play.request
        asked = f"{'chance' if mover == CHANCE else f'seat {mover}'} has {text_of(in_order(options))}"
        course.append([f"{asked if options else 'the end'} with points {text_of(play.points())}", play.where()])
    return course


SCRIPT_CHECKS: list[Check] = [_views, _points, _repeats_elsewhere]

if __name__ == "__main__":
    print("", json.dumps(_course(load_game(sys.argv[1], folders=list(map(Path, sys.argv[2:]))).variant)), sep="\n")
