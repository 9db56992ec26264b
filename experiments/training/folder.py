"""A training run's folder. `state.safetensors` is all that resuming needs; the other files are made from it."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from filelock import FileLock, Timeout

from durbar.agents.net.checkpoint import FORMAT_VERSION, read_tensors
from durbar.engine.inputs import InputError
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.shards import write_whole

STATE, NETWORK, CURVE, PLOT = "state.safetensors", "network.safetensors", "curve.csv", "curve.png"
SUMMARY, SNAPSHOTS = "summary.json", "networks"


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


class Folder:
    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        """`identity` is what must stay the same for a run to be resumed."""
        self.path, self._identity = path, json.loads(json.dumps(identity))

    def load(self) -> tuple[Progress, dict[str, np.ndarray]]:
        """The progress and the learner's arrays; none for a new run. A folder that holds something else is refused."""
        if not (self.path / STATE).exists():
            for name in NETWORK, CURVE, PLOT, SUMMARY, SNAPSHOTS:
                if (self.path / name).exists():
                    raise InputError(f"{self.path} holds no training run, but has a {name!r}; use another folder")
            return Progress(), {}
        metadata, arrays = read_tensors(self.path / STATE)
        for part, value in self._identity.items():
            if metadata.get("identity", {}).get(part) != value:
                raise InputError(f"{self.path} holds a different run, with a change in {part}; use another folder")
        return Progress(**metadata["progress"]), arrays

    @contextmanager
    def claim(self) -> Iterator[None]:
        self.load()
        lock = FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(f"another run is writing to {self.path}; wait for it, or use another folder") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path} ({error.strerror}); use another folder") from None
        try:
            yield
        finally:
            lock.release()

    def save_state(self, progress: Progress, arrays: dict[str, np.ndarray]) -> None:
        metadata = {"format_version": FORMAT_VERSION, "identity": self._identity, "progress": asdict(progress)}
        self.write(STATE, safetensors.numpy.save(arrays, {"durbar": json.dumps(metadata)}))

    def save_curve(self, curve: pd.DataFrame) -> None:
        self.write(CURVE, curve.to_csv(index=False, float_format="%.6g").encode())

    def save_plot(self, curve: pd.DataFrame, players: int, warm_start: int) -> None:
        from durbar.experiments.training.plot import learning_curve

        picture = io.BytesIO()
        learning_curve(curve, players, warm_start).savefig(picture, format="png", dpi=130)
        self.write(PLOT, picture.getvalue())

    def write(self, name: str, data: bytes) -> None:
        try:
            write_whole(self.path / name, data)
        except OSError as error:
            raise InterruptedRunError(f"cannot write {self.path / name} ({error.strerror})") from None
