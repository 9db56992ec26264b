"""A training run's folder. `state.safetensors` is all that resuming needs; the other files are made from it."""

import io
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from durbar.agents.net.checkpoint import FORMAT_VERSION, read_tensors
from durbar.experiments.storage.folder import SUMMARY, Folder

STATE, NETWORK, CURVE, PLOT = "state.safetensors", "network.safetensors", "curve.csv", "curve.png"
SNAPSHOTS = "networks"


@dataclass
class Progress:
    """How far a run has got, over all its sittings."""

    round: int = 0
    games: int = 0
    positions: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0  # of the learner and the tasks
    curve: list[dict[str, Any]] = field(default_factory=list)

    def totals(self) -> dict[str, Any]:
        times = {"seconds": round(self.seconds, 1), "cpu_seconds": round(self.cpu_seconds, 1)}
        return {"round": self.round, "self_play_games": self.games, "positions": self.positions, **times}


class TrainingFolder(Folder):
    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        super().__init__(path, "training run", identity, (NETWORK, CURVE, PLOT, SUMMARY, SNAPSHOTS))

    def stored_identity(self) -> dict[str, Any] | None:
        return read_tensors(self.path / STATE)[0].get("identity", {}) if (self.path / STATE).exists() else None

    def open(self) -> None:
        """The state holds the identity, so there is no manifest to write."""

    def load(self) -> tuple[Progress, dict[str, np.ndarray]]:
        """The progress and the learner's arrays; none for a new run."""
        if not (self.path / STATE).exists():
            return Progress(), {}
        metadata, arrays = read_tensors(self.path / STATE)
        return Progress(**metadata["progress"]), arrays

    def save_state(self, progress: Progress, arrays: dict[str, np.ndarray]) -> None:
        metadata = {"format_version": FORMAT_VERSION, "identity": self.identity, "progress": asdict(progress)}
        self.write(STATE, safetensors.numpy.save(arrays, {"durbar": json.dumps(metadata)}))

    def save_curve(self, curve: pd.DataFrame) -> None:
        self.write(CURVE, curve.to_csv(index=False, float_format="%.6g").encode())

    def save_plot(self, curve: pd.DataFrame, players: int, warm_start: int) -> None:
        from durbar.experiments.training.plot import learning_curve

        picture = io.BytesIO()
        learning_curve(curve, players, warm_start).savefig(picture, format="png", dpi=130)
        self.write(PLOT, picture.getvalue())
