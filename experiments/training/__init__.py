"""Training networks by self-play."""

from collections.abc import Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from durbar.engine.inputs import InputError
from durbar.experiments.cluster.workers import check_workers, start_workers
from durbar.experiments.training.config import Plan, read_config

if TYPE_CHECKING:
    import pandas as pd


def train(
    config: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str],
    workers: int | None = None,
    address: str | None = None,
) -> "pd.DataFrame":
    """Train a network into the folder `out`, or resume the run there, and return the learning curve.

    `config` is a TOML file or a dict. `workers=0` plays in this process, without Ray.
    """
    check_workers(workers, address)
    return carry_out(read_config(config), out, workers, address)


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


def require_extra() -> None:
    if not all(map(find_spec, ("jax", "optax", "tensorboardX"))):
        raise InputError("training needs JAX, optax and tensorboardX; in Durbar's clone: pip install '.[train]'")
