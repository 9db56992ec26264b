"""What the notebooks share. DURBAR_STUDY_SCALE=0.01 plays a hundredth of each study's games."""

import math
import os
import tomllib
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from durbar.experiments import load_results, load_table, run

SCALE = float(os.environ.get("DURBAR_STUDY_SCALE", "1"))
WORKERS = int(os.environ["DURBAR_STUDY_WORKERS"]) if "DURBAR_STUDY_WORKERS" in os.environ else None
ROOT = Path(__file__).parents[1]
RUNS = Path(os.environ.get("DURBAR_STUDY_RUNS", ROOT / "runs")) / f"studies-{SCALE:g}"
MEMBERS = range(4 if SCALE >= 1 else 2)
NET = "net(member={member},simulations=0)"


def config(name: str, kind: str = "tournaments") -> dict:
    return tomllib.loads((ROOT / "configs" / kind / f"{name}.toml").read_text(encoding="utf-8"))


def scaled(count: float, least: int = 1) -> int:
    return max(least, math.ceil(count * SCALE))


def play(name: str, out: str, **changes: object) -> pd.DataFrame:
    """Run `configs/tournaments/NAME.toml`, with some keys changed, into `RUNS / out`, where it resumes."""
    settings = config(name) | changes
    return run(settings | {"games": scaled(settings["games"])}, RUNS / out, workers=WORKERS)


def play_members(name: str, out: str, specs: tuple[str, ...] = (NET,), **changes: object) -> pd.DataFrame:
    """As `play`, but the shipped networks share the games, each on a seed of its own."""
    settings = config(name) | changes
    for member in MEMBERS:
        agents = [{"name": spec.partition("(")[0], "spec": spec.format(member=member)} for spec in specs]
        own = {"agents": agents, "games": settings["games"] / len(MEMBERS), "seed": settings["seed"] + member}
        play(name, f"{out}/{member}", **changes | own)
    return pooled(RUNS / out)


def pooled(folder: Path, table: str = "") -> pd.DataFrame:
    """The members' results, or a side table of theirs, as one agent's, with a number of its own for every game."""
    parts = []
    for member in MEMBERS:
        rows = load_table(folder / str(member), table) if table else load_results(folder / str(member))
        parts.append(rows.assign(member=member, game_id=rows["game_id"] * len(MEMBERS) + member, agent_id="the set"))
    return pd.concat(parts, ignore_index=True)


def keep(figure: Figure, name: str) -> Figure:
    """`tables.py` puts it in the docs."""
    (RUNS / "figures").mkdir(parents=True, exist_ok=True)
    figure.savefig(RUNS / "figures" / f"{name}.png", dpi=100)
    return figure
