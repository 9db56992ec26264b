"""Every analysis by name: those of `analysis`, which play nothing, and `luck`, which does."""

from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import by_name, several

LUCK = "luck"
NAMES = [*by_name.ANALYSES, LUCK]


def analyse(folder: several.Folders, what: str, *, variant: str | None = None, **options: Any) -> pd.DataFrame:
    """The table that `durbar analyse` prints, of a run or a list of runs. Options are as its flags."""
    if find("analysis", what, NAMES) != LUCK:
        return by_name.analyse(folder, what, variant=variant, **options)
    from durbar.experiments.strategy.luck import luck  # only now, since it loads the agents

    if unknown := options.keys() - {"of", "agent", "games", "consent"}:
        raise InputError(f"the option {min(unknown)!r} does not apply to luck; leave it out")
    runs, variant = several.with_variant(several.open_runs(folder), variant)
    return several.side_by_side(runs, lambda run: luck(run.folder, variant, **options))
