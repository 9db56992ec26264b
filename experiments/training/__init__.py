"""Training networks by self-play."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from durbar.engine.inputs import InputError, fold
from durbar.experiments.cluster.workers import check_workers, start_workers
from durbar.experiments.launcher import launch
from durbar.experiments.storage.folder import Folder
from durbar.experiments.storage.trainings import CURVE, NETWORK, RECIPE, STAGES
from durbar.experiments.training.folder import save_curve
from durbar.experiments.training.plan import Plan, Source, as_begun, make_plan, merged, read_source
from durbar.experiments.training.recipes import Stage, has_stages, read_stages

if TYPE_CHECKING:
    import pandas as pd


def train(
    config: Source,
    out: str | PathLike[str],
    workers: int | None = None,
    address: str | None = None,
    *,
    game: str | None = None,
    minutes: float | None = None,
    seed: int | None = None,
) -> "pd.DataFrame":
    """Train a network into the folder `out`, or resume the run there, and return the learning curve.

    `config` is a TOML file or a dict, and needs only a `game`. The curve's `attrs["findings"]` say whether it learned.
    With `seeds` or a `sweep` there is a training for each, and the curve has the columns `variant` and `seed`.
    `game`, `minutes` and `seed` replace its keys. `workers=0` plays in this process, without Ray.
    """
    check_workers(workers, address)
    table, place, folder = read_source(config)
    replaced = [key for key, flag in {"rounds": minutes, "seeds": seed}.items() if flag is not None]
    is_sweep = bool({"seeds", "sweep"} & set(map(fold, table)))
    table = {key: value for key, value in table.items() if fold(key) not in replaced}
    flags = {"game": game, "minutes": minutes, "seed": seed}
    table = merged(table, {key: value for key, value in flags.items() if value is not None})
    if is_sweep and has_stages(table):
        raise InputError(f"{place}: a recipe with stages takes no seeds or sweep; train it once for each --seed")
    if is_sweep:
        return _sweep(table, place, folder, Path(out), workers, address)
    if has_stages(table):
        return _follow(read_stages(table, place, folder, Path(out)), Path(out), workers, address)
    return carry_out(make_plan(table, place, folder), out, workers, address, cross_play=True)


def carry_out(
    plan: Plan, out: str | PathLike[str], workers: int | None, address: str | None, cross_play: bool = False
) -> "pd.DataFrame":
    from durbar.experiments.training.trainer import Trainer

    trainer = Trainer(as_begun(plan, Path(out) / NETWORK), Path(out))
    with trainer.folder.claim():
        trainer.load()
        with start_workers(0) if trainer.is_over else start_workers(workers, address, gpus=plan.gpus) as pool:
            trainer.prepare(pool)  # only now, since Ray forks, and JAX's threads do not survive that
            trainer.run(pool)
            trainer.finish(pool)
            if cross_play:
                trainer.cross_play(pool)
    curve = trainer.curve()
    curve.attrs["findings"] = trainer.findings()
    return curve


def _sweep(
    table: Mapping[str, Any], place: str, folder: Path, out: Path, workers: int | None, address: str | None
) -> "pd.DataFrame":
    from durbar.experiments.report.trainings import read_trainings
    from durbar.experiments.training.sweeps import read_members, sweep
    from durbar.experiments.wording.trainings import findings

    curve = sweep(read_members(table, place, folder, out), out, workers, address)
    found, notices = read_trainings(out)[:2]
    curve.attrs["findings"] = [*findings(found), *notices]
    return curve


def _follow(stages: list[Stage], out: Path, workers: int | None, address: str | None) -> "pd.DataFrame":
    """The folder's own network is that of the last main stage."""
    import pandas as pd

    game, curves = stages[0].plan.game.spec, []
    with (
        Folder(out, RECIPE, {"the game": game}, (NETWORK, CURVE, STAGES)).claim() as folder,
        ExitStack() as stack,
    ):
        if workers != 0:
            stack.enter_context(launch(workers, address))
        for name, plan, is_main in stages:
            print(f"Stage {name}", flush=True)
            plan = plan._replace(clocks=(time.monotonic(), time.process_time()))
            curves.append(carry_out(plan, out / STAGES / name, workers, address, cross_play=True).assign(stage=name))
            curve = pd.concat(curves, ignore_index=True)
            curve.attrs = curves[-1].attrs
            save_curve(folder, curve)
            if is_main:
                folder.write(NETWORK, (out / STAGES / name / NETWORK).read_bytes())
    return curve
