"""A recipe: `[[stage]]` tables, each an ordinary training in a subfolder, which goes on from the stage before."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from durbar.engine.compiled import scramble
from durbar.engine.inputs import InputError, Schema, find, fold, match_keys, naming, require, validate
from durbar.experiments.storage.trainings import NETWORK, STAGES
from durbar.experiments.training.config import TrainingConfig
from durbar.experiments.training.plan import Plan, make_plan, merged

STAGE = "stage"
NOTHING = "nothing"


class Stage(NamedTuple):
    name: str
    plan: Plan
    is_main: bool  # it descends from the first stage, and plays the same game


class _Place(Schema):
    name: str = Field(pattern=r"^[\w-]+$")
    after: str = ""  # an earlier stage, in place of the last, or NOTHING


def has_stages(table: Mapping[str, Any]) -> bool:
    return STAGE in map(fold, table)


def read_stages(table: Mapping[str, Any], place: str, folder: Path, out: Path) -> list[Stage]:
    """A stage has the recipe's settings, with its own in their place. It takes none from another stage."""
    with naming(place):
        shared = match_keys("key", table, [*TrainingConfig.model_fields, STAGE])
        tables = shared.pop(STAGE)
        is_list = isinstance(tables, list) and tables and all(isinstance(one, Mapping) for one in tables)
        require(is_list, "stage: write each one under [[stage]], with both pairs of brackets")
    stages: dict[str, Plan] = {}
    line = set[str]()  # the first stage, and those that descend from it
    for index, given in enumerate(tables):
        with naming(f"{place}: stage {index + 1}"):
            own = match_keys("key", given, [*TrainingConfig.model_fields, *_Place.model_fields])
            where = validate(
                _Place, {"name": str(index + 1)} | {key: own.pop(key) for key in _Place.model_fields if key in own}, ""
            )
            if fold(where.name) in (NOTHING, *map(fold, stages)):
                raise InputError(f"two stages are called {where.name!r}; rename one")
            after = (
                find("earlier stage", where.after, [*stages, NOTHING]) if where.after else next(reversed(stages), None)
            )
        plan = make_plan(merged(shared, own), f"{place}: stage {where.name}", folder)
        if not stages or after in line:
            line.add(where.name)
        if after:
            seed = plan.config.seed if "seed" in own else scramble(plan.config.seed, index)
            plan = plan._replace(config=plan.config.model_copy(update={"seed": seed}))
            if after != NOTHING and "start_from" not in map(fold, own.get("network", ())):
                plan = plan._replace(start_from=out / STAGES / after / NETWORK)
        stages[where.name] = plan
    game = next(iter(stages.values())).game.spec
    return [Stage(name, plan, name in line and plan.game.spec == game) for name, plan in stages.items()]
