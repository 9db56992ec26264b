"""The files of a training's folder, of a recipe's and of a sweep's, as those who only read them know them."""

from pathlib import Path

from durbar.experiments.storage.files import inside
from durbar.experiments.storage.records import read_json

TRAINING, RECIPE, SWEEP = "training run", "training recipe", "training sweep"
NETWORK, CURVE, CROSS_PLAY = "network.safetensors", "curve.csv", "cross-play.json"
STAGES, MEMBERS = "stages", "sweep.json"


def members_of(folder: Path) -> list[tuple[str, int, Path]]:
    """The variant, the seed and the folder of each training of a sweep. Any other folder has none."""
    listed = (read_json(folder / MEMBERS) or {}).get("trainings", [])
    return [(one["variant"], one["seed"], inside(folder, one["folder"])) for one in listed]
