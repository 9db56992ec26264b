"""Packs checked components and parameters into the `Rules` record that compiled code reads."""

from itertools import permutations
from math import factorial

from durbar.engine.inputs import InputError
from durbar.engine.ra.components import Components, Parameters
from durbar.engine.ra.state import EPOCHS, TILES, Rules, Scoring


def pack(components: Components, parameters: Parameters) -> Rules:
    players, place = parameters.players, parameters.components or "ra"
    setups = [setup for setup in components.setups if setup.players == players]
    if len(setups) != 1:
        raise InputError(f"{place}: setups: there are {len(setups)} for {players} players; give exactly one")
    (setup,) = setups
    ra_limit = parameters.ra_limit or setup.ra_limit
    if components.tiles["ra"] < EPOCHS * ra_limit:  # RA-46: otherwise the bag could run out
        raise InputError(
            f"{place}: a Ra limit of {ra_limit} needs {EPOCHS * ra_limit} Ra tiles, but the bag has "
            f"{components.tiles['ra']}; lower the limit, or add Ra tiles in a component file"
        )
    sets = sorted(setup.suns, key=max, reverse=True)
    return Rules(
        players=players,
        ra_limit=ra_limit,
        track_size=parameters.track_size,
        center_sun=setup.center_sun,
        starting_score=parameters.starting_score,
        bag=[components.tiles[tile] for tile in TILES],
        scoring=Scoring(**components.scoring.model_dump()),
        sun_sets=[sum(1 << sun for sun in group) for group in sets],
        sun_totals=[sum(group) for group in sets],
        # The deals that give seat 0 the highest sun come first.
        deal_count=factorial(players if parameters.free_deal else players - 1),
        deals=list(permutations(range(players))),
    )
