"""The report on a training, a recipe or a sweep, which may still be going. It runs none of their code."""

import io
import sys
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.agents.networks.checkpoint import Description, read_checkpoint
from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.games import playable
from durbar.engine.inputs import InputError, fold
from durbar.experiments.analysis import plots
from durbar.experiments.analysis.trainings import Training, Trainings
from durbar.experiments.report.page import Exhibit, Page, Section
from durbar.experiments.storage.files import DamageError, inside, read_inside
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, read_json
from durbar.experiments.storage.trainings import (
    CROSS_PLAY,
    CURVE,
    MEMBERS,
    NETWORK,
    RECIPE,
    STAGES,
    SWEEP,
    TRAINING,
    members_of,
)
from durbar.experiments.wording import words
from durbar.experiments.wording.trainings import findings

MOST_GRIDS = 6  # trainings whose checkpoints are drawn
_FIGURES = {"round", "self_play_games", "cpu_seconds", "games", "win_rate", "ci_low", "ci_high"}


def holds_training(folder: Path) -> bool:
    """The first release gave one no manifest."""
    manifest = read_json(folder / MANIFEST, sys.maxsize)
    return manifest.get("kind") in (TRAINING, RECIPE, SWEEP) if manifest else (folder / "state.safetensors").is_file()


def load_trainings(folder: str | PathLike[str]) -> Trainings:
    """The folder of `durbar train`, with the tables of its report: `curves()`, `strength()` and `comparisons()`."""
    return read_trainings(Path(folder))[0]


def read_trainings(folder: Path) -> tuple[Trainings, list[str], Description]:
    """Also what a reader must know, and the description of the first network."""
    if not holds_training(folder):
        raise InputError(f"{folder} holds no training; check the path")
    listed = _listed(folder)
    begun = [(variant, path) for variant, path in listed if (path / CURVE).is_file()]
    if not begun:
        raise InputError(f"the training in {folder} has no point on its curve yet; wait for it, or run it again")
    descriptions = [read_checkpoint(inside(path, NETWORK)).description for _, path in begun]
    runs = [_training(*one, description) for one, description in zip(begun, descriptions, strict=True)]
    first, notices = descriptions[0], list(dict.fromkeys(filter(None, map(_caveat, descriptions))))
    if left := len(listed) - sum(run.is_finished for run in runs):
        notices.append(f"{left} of {words.count(len(listed), 'training')} still to finish, which only the curves show.")
    elif not all((path / CROSS_PLAY).is_file() for _, path in begun):
        notices.append("It has no cross-play yet. Run its `durbar train` command again to add that.")
    finals = _matches(folder) if (folder / MEMBERS).is_file() else pd.DataFrame()
    return Trainings(runs, finals, first.objective), notices, first


def _listed(folder: Path) -> list[tuple[str, Path]]:
    """The variant and the folder of each training. A lone one has no variant."""
    if members := members_of(folder):
        return [(variant, path) for variant, _, path in members]
    if (folder / STAGES).is_dir():
        stages = sorted(inside(folder, STAGES).iterdir())
        order = list(_curve(folder)["stage"].astype(str)) if (folder / CURVE).is_file() else []
        stages.sort(key=lambda path: order.index(path.name) if path.name in order else len(order))
        return [(f"stage {path.name}", path) for path in stages if path.is_dir()]
    return [("", folder)]


def _training(variant: str, folder: Path, description: Description) -> Training:
    config, curve = description.training.get("config", {}), _curve(folder)
    is_finished = (read_json(folder / SUMMARY, sys.maxsize) or {}).get("round") == description.training.get("round")
    players, simulations = description.parameters["players"], config.get("evaluation", {}).get("simulations", 0)
    name, seed = variant or description.game, config.get("seed", 0)
    return Training(name, seed, players, curve, is_finished, _matches(folder), simulations)


def _curve(folder: Path) -> pd.DataFrame:
    try:
        curve = pd.read_csv(io.BytesIO(read_inside(folder, CURVE)), dtype={"opponent": str, "stage": str})
    except ValueError:
        curve = pd.DataFrame()
    if curve.empty or "opponent" not in curve or _FIGURES - set(curve.dropna(axis=1).select_dtypes("number")):
        raise DamageError(
            folder / CURVE, "is damaged, or was saved in another form", "run its `durbar train` command again"
        )
    return curve


def _matches(folder: Path) -> pd.DataFrame:
    return pd.DataFrame((read_json(folder / CROSS_PLAY) or {}).get("matches", []))


def _caveat(description: Description) -> str:
    """Older networks do not say, but a game that is installed can."""
    if "caveat" in description.training or description.game not in GAMES:
        return description.training.get("caveat", "")
    return playable(description.game).caveat


def training_page(folder: Path) -> Page:
    found, notices, first = read_trainings(folder)
    subtitle = f"Did it learn? · {words.count(len(found.runs), 'training')} in {folder.resolve().name}"
    sections = [Section(title, exhibits=list(exhibits(found))) for title, exhibits in _SECTIONS.items()]
    shown = [section for section in sections if section.exhibits]
    return Page(
        first.game, subtitle, notices, findings(found), shown, [], {"durbar": first.durbar_version}, is_training=True
    )


def _shown(table: pd.DataFrame, found: Trainings) -> pd.DataFrame:
    names = {"value": "win_rate" if found.objective == "wins" else "lead", "cpu_time": "training_cpu_seconds"}
    return table.drop(columns="even", errors="ignore").rename(columns=names)


def _strength(found: Trainings) -> Iterator[Exhibit]:
    if len(table := found.comparisons()):
        note = (
            "Each last network of one setting played each of the other, none searching. Chance is that of a new "
            "training of the first beating a new one of the second. The intervals are over trainings, and the "
            "p-values allow for the number of pairs."
        )
        yield Exhibit("Setting against setting", note, _shown(table, found))
    if len(table := found.strength()):
        doubt = (
            "over trainings, so one training has none" if len(found.runs) > 1 else "over the games of this one network"
        )
        note = f"{_searches(found)} The intervals are {doubt}."
        yield Exhibit("At the end", note, _shown(table, found), plots.strength(table), hide=("self_play_games",))


def _searches(found: Trainings) -> str:
    searches = " or ".join(dict.fromkeys(words.searching(run.simulations) for run in found.runs))
    has_past = any((run.curve["opponent"].map(fold) == "past").any() for run in found.runs)
    past = " Past is its own earlier self, and there neither side searches." if has_past else ""
    return f"The network, {searches}, takes one seat against a table of each opponent.{past}"


def _curves(found: Trainings) -> Iterator[Exhibit]:
    band = "a 95% band over trainings" if len(found.runs) > len(found.variants) else "a 95% band over its games"
    note = f"{_searches(found)} Each setting has its mean, and {band}."
    for opponent, part in found.curves().groupby(level="opponent", sort=False):
        table = part.droplevel("opponent")
        yield Exhibit(f"Against {opponent}", note, _shown(table, found), plots.learning_curves(table), folded=True)
        note = ""


def _cross_play(found: Trainings) -> Iterator[Exhibit]:
    plays: list[Any] = [("The last networks", found.finals, found.runs[0].players)]
    plays += [(f"The checkpoints of {run.name}", run.cross_play, run.players) for run in found.runs]
    note = "One seat against a table of the other, neither searching. The intervals are over games."
    for place, (title, played, players) in enumerate(play for play in plays if len(play[1])):
        table = found.matrix(played, players)
        chart = plots.cross_play(table, found.even(players)) if place <= MOST_GRIDS else None
        yield Exhibit(title, "" if place else note, _shown(table, found), chart, folded=True)


_SECTIONS = {"Strength": _strength, "Learning curves": _curves, "Cross-play": _cross_play}
