"""Training networks by self-play."""

from contextlib import ExitStack
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from durbar.engine.inputs import InputError
from durbar.experiments.cluster.workers import check_workers, start_workers
from durbar.experiments.launcher import launch
from durbar.experiments.storage.folder import Folder
from durbar.experiments.training.config import Plan, Source, make_plan, read_source
from durbar.experiments.training.folder import CURVE, NETWORK
from durbar.experiments.training.recipes import STAGES, Stage, has_stages, read_stages

if TYPE_CHECKING:
    import pandas as pd


def train(
    config: Source, out: str | PathLike[str], workers: int | None = None, address: str | None = None
) -> "pd.DataFrame":
    """Train a network into the folder `out`, or resume the run there, and return the learning curve.

    `config` is a TOML file or a dict. `workers=0` plays in this process, without Ray.
    """
    check_workers(workers, address)
    table, place, folder = read_source(config)
    if has_stages(table):
        return _follow(read_stages(table, place, folder, Path(out)), Path(out), workers, address)
    return carry_out(make_plan(table, place, folder), out, workers, address)


def carry_out(plan: Plan, out: str | PathLike[str], workers: int | None, address: str | None) -> "pd.DataFrame":
    require_extra()
    from durbar.experiments.training.trainer import Trainer

    trainer = Trainer(plan, Path(out))
    with trainer.folder.claim():
        is_over = trainer.folder.load()[0].round >= trainer.config.rounds
        with start_workers(0) if is_over else start_workers(workers, address) as pool:
            trainer.prepare()  # only now, since Ray forks, and JAX's threads do not survive that
            if not is_over:
                trainer.run(pool)
        trainer.finish()
    return trainer.curve()


def _follow(stages: list[Stage], out: Path, workers: int | None, address: str | None) -> "pd.DataFrame":
    """The folder's own network is that of the last stage that plays the first one's game."""
    import pandas as pd

    game, curves = stages[0].plan.game.spec, []
    with (
        Folder(out, "training recipe", {"the game": game}, (NETWORK, CURVE, STAGES)).claim() as folder,
        ExitStack() as stack,
    ):
        if workers != 0:
            stack.enter_context(launch(workers, address))
        for name, plan in stages:
            print(f"Stage {name}", flush=True)
            curves.append(carry_out(plan, out / STAGES / name, workers, address).assign(stage=name))
            curve = pd.concat(curves, ignore_index=True)
            folder.write(CURVE, curve.to_csv(index=False, float_format="%.6g").encode())
            if plan.game.spec == game:
                folder.write(NETWORK, (out / STAGES / name / NETWORK).read_bytes())
    return curve


def require_extra() -> None:
    if not all(map(find_spec, ("jax", "optax", "tensorboardX"))):
        raise InputError("training needs JAX, optax and tensorboardX; in Durbar's clone: pip install '.[train]'")
