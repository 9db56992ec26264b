"""A training run's folder. Its manifest and its state are all that resuming needs; the other files are made from it."""

import io
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.agents.networks.checkpoint import Description, read_checkpoint, read_tensors, tensor_file
from durbar.engine.inputs import InputError, format_spec
from durbar.engine.loading.opened import Hashes
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.folder import SUMMARY, Folder
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.storage.manifest import BOTS
from durbar.experiments.storage.trainings import CROSS_PLAY, CURVE, NETWORK, TRAINING
from durbar.experiments.training.config import TrainingConfig
from durbar.experiments.training.plan import Plan

STATE, PLOT = "state.safetensors", "curve.png"
SPARE, SNAPSHOTS, EVENTS = "state-before.safetensors", "networks", "tensorboard"


def agent_in(folder: Path) -> str:
    return format_spec("net", {"path": str(folder / NETWORK)})


def save_curve(folder: Folder, curve: pd.DataFrame) -> None:
    folder.write(CURVE, curve.to_csv(index=False, float_format="%.6g").encode())


@dataclass
class Progress:
    """How far a run has got, over all its sittings."""

    round: int = 0
    games: int = 0
    positions: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0  # of the learner and the tasks
    curve: list[dict[str, Any]] = field(default_factory=list)
    evaluation: dict[str, Any] | None = None  # the settings of the last one; format 1 does not say
    opponents_data: list[Hashes] = field(default_factory=list)  # the files that each had read by then
    minutes: float = 0.0  # that `pace` was set for
    pace: dict[str, Any] = field(default_factory=dict)  # the counts that those came to, as changes to the config

    def totals(self) -> dict[str, Any]:
        times = {"seconds": round(self.seconds, 1), "cpu_seconds": round(self.cpu_seconds, 1)}
        return {"round": self.round, "self_play_games": self.games, "positions": self.positions, **times}


class TrainingFolder(Folder):
    def __init__(self, path: Path, plan: Plan, description: Description) -> None:
        settings = plan.config.model_dump(exclude={"rounds", "minutes", "evaluation", "gpus"})
        start = plan.start_from and read_checkpoint(plan.start_from)
        parts = start and chain(*chain(*start.towers), *map(dict.values, start.weights))
        identity = {
            "the game": game_identity(plan.game.game, [plan.folder]),
            "the league": [agent_identity(agent, [plan.folder]) for agent in plan.league],
            "the starting network": parts and digest(b"".join(part.tobytes() for part in parts)),
            "the model": plan.model and plan.model.hash,
            **{key: value for key, value in settings.items() if key != "game"},
        }
        released = settings | {"rules": (description.rules_version, description.variant)}
        owns = STATE, SPARE, NETWORK, CURVE, PLOT, SUMMARY, SNAPSHOTS, EVENTS, BOTS, CROSS_PLAY
        super().__init__(path, TRAINING, identity, owns, released)
        self._model_files = plan.model.files if plan.model else {}
        self._whole_state = b""  # the last that was read or written

    def open(self) -> None:
        """A model's code is copied here to be read. What runs is the copy within each network."""
        super().open()
        for name, data in self._model_files.items():
            self.write(f"{BOTS}/{name}", data)

    def stored_manifest(self) -> Mapping[str, Any] | None:
        """The first release kept a folder's identity in its state. Keys that came later have their defaults."""
        manifest = super().stored_manifest()
        if manifest is None and (self.path / STATE).exists():
            stored = read_tensors(self.path / STATE)[0].get("identity")
            manifest = stored and {"format_version": 1, "identity": stored}
        if not manifest or manifest["format_version"] > 1:
            return manifest
        defaults, stored = TrainingConfig(game="").model_dump(), manifest["identity"]
        identity = {key: defaults[key] | part if isinstance(part, dict) else part for key, part in stored.items()}
        return {**manifest, "identity": identity}

    def load(self) -> tuple[Progress, dict[str, np.ndarray]]:
        """The progress and the learner's arrays; none for a new run."""
        problem = None
        for path in filter(Path.exists, (self.path / STATE, self.path / SPARE)):
            try:
                metadata, arrays = read_tensors(path)
            except InputError as error:
                problem = problem or error
                continue
            if problem:
                print(f"{self.path / STATE} is damaged, so going on from {SPARE}.", file=sys.stderr)
            self._whole_state = path.read_bytes()
            return Progress(**metadata["progress"]), arrays
        if problem:
            raise problem
        return Progress(), {}

    def save_state(self, progress: Progress, arrays: dict[str, np.ndarray]) -> None:
        if self._whole_state:
            self.write(SPARE, self._whole_state)
        self._whole_state = tensor_file({"progress": asdict(progress)}, arrays)
        self.write(STATE, self._whole_state)

    def save_snapshot(self, number: int, network: bytes) -> None:
        self.write(f"{SNAPSHOTS}/round-{number:06}.safetensors", network)

    def snapshots(self, last: int) -> list[Path]:
        """Up to that round."""
        paths = (self.path / SNAPSHOTS).glob("round-[0-9][0-9][0-9][0-9][0-9][0-9].safetensors")
        return sorted(path for path in paths if int(path.stem[-6:]) <= last)

    def save_events(self, rows: list[dict[str, Any]]) -> None:
        """One evaluation, for TensorBoard. Each has a file of its own, which can then be written whole."""
        from tensorboardX import SummaryWriter

        scalars = {
            f"loss/{key.removesuffix('_loss')}": value
            for key, value in rows[0].items()
            if key.endswith("_loss") and value
        }
        scalars |= {f"totals/{key}": rows[0][key] for key in ("self_play_games", "cpu_seconds")}
        scalars |= {f"{key}/{row['opponent']}": row[key] for row in rows for key in ("win_rate", "margin", "lead")}
        with tempfile.TemporaryDirectory() as folder:
            with SummaryWriter(folder) as writer:
                for name, value in scalars.items():
                    writer.add_scalar(name, value, rows[0]["round"])
            self.write(
                f"{EVENTS}/events.out.tfevents.{rows[0]['round']:010}", next(Path(folder).iterdir()).read_bytes()
            )

    def save_plot(self, curve: pd.DataFrame, plan: Plan) -> None:
        from durbar.experiments.training.plot import learning_curve

        picture = io.BytesIO()
        learning_curve(curve, plan.game.players, plan.config.warm_start, plan.config.objective).savefig(
            picture, format="png", dpi=130
        )
        self.write(PLOT, picture.getvalue())
