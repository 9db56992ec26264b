"""A training run's folder. `state.safetensors` is all that resuming needs; the other files are made from it."""

import io
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.agents.networks.checkpoint import read_tensors, tensor_file
from durbar.engine.inputs import format_spec
from durbar.experiments.storage.folder import SUMMARY, Folder
from durbar.experiments.training.config import TrainingConfig

STATE, NETWORK, CURVE, PLOT = "state.safetensors", "network.safetensors", "curve.csv", "curve.png"
SNAPSHOTS, EVENTS = "networks", "tensorboard"


def agent_in(folder: Path) -> str:
    return format_spec("net", {"path": str(folder / NETWORK)})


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

    def totals(self) -> dict[str, Any]:
        times = {"seconds": round(self.seconds, 1), "cpu_seconds": round(self.cpu_seconds, 1)}
        return {"round": self.round, "self_play_games": self.games, "positions": self.positions, **times}


class TrainingFolder(Folder):
    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        super().__init__(path, "training run", identity, (STATE, NETWORK, CURVE, PLOT, SUMMARY, SNAPSHOTS, EVENTS))

    def stored_manifest(self) -> Mapping[str, Any] | None:
        """A released folder has its identity in the state. Keys that came later than it have their defaults."""
        if (manifest := super().stored_manifest()) or not (self.path / STATE).exists():
            return manifest
        if not (stored := read_tensors(self.path / STATE)[0].get("identity")):
            return None
        defaults = TrainingConfig(game="", rounds=1).model_dump()
        identity = {key: defaults[key] | part if isinstance(part, dict) else part for key, part in stored.items()}
        return {"format_version": 1, "identity": identity}

    def load(self) -> tuple[Progress, dict[str, np.ndarray]]:
        """The progress and the learner's arrays; none for a new run."""
        if not (self.path / STATE).exists():
            return Progress(), {}
        metadata, arrays = read_tensors(self.path / STATE)
        return Progress(**metadata["progress"]), arrays

    def save_state(self, progress: Progress, arrays: dict[str, np.ndarray]) -> None:
        self.write(STATE, tensor_file({"progress": asdict(progress)}, arrays))

    def save_snapshot(self, number: int, network: bytes) -> None:
        self.write(f"{SNAPSHOTS}/round-{number:06}.safetensors", network)

    def snapshots(self, last: int) -> list[Path]:
        """Up to that round."""
        paths = (self.path / SNAPSHOTS).glob("round-[0-9][0-9][0-9][0-9][0-9][0-9].safetensors")
        return sorted(path for path in paths if int(path.stem[-6:]) <= last)

    def save_curve(self, curve: pd.DataFrame) -> None:
        self.write(CURVE, curve.to_csv(index=False, float_format="%.6g").encode())

    def save_events(self, rows: list[dict[str, Any]]) -> None:
        """One evaluation, for TensorBoard. Each has a file of its own, which can then be written whole."""
        from tensorboardX import SummaryWriter

        scalars = {
            f"loss/{key.removesuffix('_loss')}": value
            for key, value in rows[0].items()
            if key.endswith("_loss") and value
        }
        scalars |= {f"totals/{key}": rows[0][key] for key in ("self_play_games", "cpu_seconds")}
        scalars |= {f"{key}/{row['opponent']}": row[key] for row in rows for key in ("win_rate", "margin")}
        with tempfile.TemporaryDirectory() as folder:
            with SummaryWriter(folder) as writer:
                for name, value in scalars.items():
                    writer.add_scalar(name, value, rows[0]["round"])
            self.write(
                f"{EVENTS}/events.out.tfevents.{rows[0]['round']:010}", next(Path(folder).iterdir()).read_bytes()
            )

    def save_plot(self, curve: pd.DataFrame, players: int, warm_start: int) -> None:
        from durbar.experiments.training.plot import learning_curve

        picture = io.BytesIO()
        learning_curve(curve, players, warm_start).savefig(picture, format="png", dpi=130)
        self.write(PLOT, picture.getvalue())
