"""What the notebooks share. DURBAR_STUDY_SCALE=0.01 plays a hundredth of each study's games."""

import math
import os
import tomllib
from pathlib import Path

import pandas as pd

from durbar.experiments import run

SCALE = float(os.environ.get("DURBAR_STUDY_SCALE", "1"))
WORKERS = int(os.environ["DURBAR_STUDY_WORKERS"]) if "DURBAR_STUDY_WORKERS" in os.environ else None
ROOT = Path(__file__).parents[1]
RUNS = Path(os.environ.get("DURBAR_STUDY_RUNS", ROOT / "runs")) / f"studies-{SCALE:g}"


def config(name: str, kind: str = "tournaments") -> dict:
    return tomllib.loads((ROOT / "configs" / kind / f"{name}.toml").read_text(encoding="utf-8"))


def play(name: str, out: str, **changes: object) -> pd.DataFrame:
    """Run `configs/tournaments/NAME.toml`, with some keys changed, into `RUNS / out`, where it resumes."""
    settings = config(name) | changes
    return run(settings | {"games": math.ceil(settings["games"] * SCALE)}, RUNS / out, workers=WORKERS)
