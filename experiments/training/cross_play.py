"""Networks against each other, none of them searching: a training's checkpoints, or the last networks of a sweep."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from durbar.agents.networks.checkpoint import Checkpoint, read_checkpoint
from durbar.engine.loading.opened import hash_of
from durbar.experiments.cluster.workers import Workers
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.files import DamageError, digest
from durbar.experiments.storage.folder import Folder, read_json
from durbar.experiments.storage.trainings import CROSS_PLAY
from durbar.experiments.training.evaluation import TELLING_GAMES, Match, Row, measure
from durbar.experiments.training.folder import TrainingFolder
from durbar.experiments.training.plan import Plan

SHARE = 0.03  # of the games of self-play
CHECKPOINTS = range(8, 2, -1)  # as many as can have `GOOD_GAMES` for a pair
GOOD_GAMES, MOST_GAMES = 100, 2000
STREAM = 3  # of randomness
Pair = tuple[Plan, str, str]  # a network plays one seat at a table of another


def of_checkpoints(pool: Workers, folder: TrainingFolder, plan: Plan, rounds: int, self_play_games: int) -> None:
    snapshots, budget = folder.snapshots(rounds), SHARE * self_play_games
    count = next((n for n in CHECKPOINTS if len(pairs(plan, list("x" * n))) * GOOD_GAMES <= budget), CHECKPOINTS[-1])
    chosen = [snapshots[int(index)] for index in np.unique(np.linspace(0, len(snapshots) - 1, count).round())]
    networks = {f"round {int(path.stem[-6:]):,}": path for path in chosen}
    matches = pairs(plan, list(networks))
    play(pool, folder, networks, matches, games_for(matches, self_play_games, TELLING_GAMES))


def pairs(plan: Plan, names: list[str]) -> list[Pair]:
    """With more than two seats, the reverse of a match is another match."""
    found = [(plan, later, earlier) for earlier, later in combinations(names, 2)]
    return found + [(plan, earlier, later) for _, later, earlier in found if plan.game.players > 2]


def games_for(matches: list[Pair], self_play_games: int, fewest: int) -> int:
    return int(np.clip(SHARE * self_play_games / max(len(matches), 1), fewest, MOST_GAMES))


def play(pool: Workers, folder: Folder, networks: Mapping[str, Path], matches: list[Pair], games: int) -> None:
    """Unless the folder holds these very matches."""
    known = digest([{name: hash_of(path) for name, path in networks.items()}, games])
    if _stored_id(folder) == known:
        return
    loaded = {name: pool.share(read_checkpoint(path)) for name, path in networks.items()}
    parcels = {plan.game.spec: Parcel(plan.game.game, [], [plan.folder]) for plan, _, _ in matches}
    tasks = (
        (number, parcels[plan.game.spec], loaded[one], loaded[other], games)
        for number, (plan, one, other) in enumerate(matches)
    )
    rows = {}
    with show_progress("matches") as show:
        for number, row in pool.results(_play, tasks):
            rows[number] = {"agent": matches[number][1], "against": matches[number][2], **row}
            show(len(rows), len(matches))
    folder.write_json(CROSS_PLAY, {"id": known, "matches": [rows[number] for number in sorted(rows)]})


def _stored_id(folder: Folder) -> str | None:
    try:
        return (read_json(folder.path / CROSS_PLAY) or {}).get("id")
    except DamageError:
        return None


def _play(number: int, parcel: Parcel, network: Checkpoint, other: Checkpoint, games: int) -> tuple[int, Row]:
    return number, measure(Workers(), Match(parcel, network, other, 0, [number, STREAM]), games)
