"""What the results record about each seat of a finished game."""

import numpy as np

from durbar.engine.rajas import state as s
from durbar.engine.rajas.state import Rules
from durbar.engine.ruleset import Columns

# Each area runs from its first space up to the next area's.
AREAS = {
    "quarry": s.QUARRY,
    "harbor": s.HARBOR,
    "assorted": s.ASSORTED,
    "one_kind": s.ONE_KIND,
    "outer_terrace": s.OUTER_TERRACE,
    "terrace": s.TERRACE,
    "balcony": s.BALCONY,
    **{name: s.GREAT_MOGUL + index for index, name in enumerate(s.CHAMBER_NAMES)},
    "pass": s.PASS,
}


def measures(states: np.ndarray, rules: Rules) -> Columns:
    players = states["players"][:, : rules.players]
    province = players["province"]
    uses = np.add.reduceat(players["visits"], list(AREAS.values()), axis=-1)
    buildings = np.array([tile.building_count for tile in rules.tiles])
    return {
        "fame": players["fame"],
        "money": players["money"],
        "rounds": np.repeat(states["round"][:, None], rules.players, axis=1),
        "tiles": np.count_nonzero(province["tiles"], axis=-1),
        "buildings": buildings[province["tiles"]].sum(axis=-1),
        "markets": province["markets"].sum(axis=(-2, -1)),
        "upgrades": (players["levels"] - s.FIRST_LEVEL).sum(axis=-1),
        "workers": players["workers"],
        "river_position": players["boat"],
        **{f"uses_{area}": uses[..., index] for index, area in enumerate(AREAS)},
        **{f"points_{source}": players["half_points"][..., index] / 2 for index, source in enumerate(s.SOURCES)},
    }
