"""Rajas of the Ganges as a report speaks of it."""

from collections.abc import Sequence
from typing import ClassVar

from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components
from durbar.engine.rajas.rewards import reward_string
from durbar.engine.rajas.scoring import space_ahead
from durbar.engine.terms import Offer, Terms, choice

SPACES, TILES, RIVER, UPGRADES = "Worker spaces", "Province tiles", "River spaces", "Upgrades"
CHAMBERS = "Great Mogul", "Dancer", "Yogi", "Raja Man Singh", "Master Builder", "Portuguese"
SPACE_NAMES = (
    *("Quarry", "Harbor", "Market: assorted goods"),
    *(f"Market: {good}" for good in s.GOOD_NAMES),
    "Outer terrace",
    *(f"Terrace: gain {colour}" for colour in s.COLOUR_NAMES),
    *(f"Balcony: pay {colour}" for colour in s.COLOUR_NAMES),
    *(f"Chamber {number}: {name}" for number, name in enumerate(CHAMBERS, 1)),
    "No space",
)


class RajasTerms(Terms):
    score = (
        "A score is how far a player's fame and money markers have passed each other, in fame spaces. They meet at 0, "
        "which ends the game, so winners score a little over 0 and most others less."
    )
    sources = "A point is one fame or two money, counted where it was paid."
    measures: ClassVar = {
        "points_new_markets": "markets, as they are built",
        "points_yields": "yields at the province's edge",
        "points_bonuses": "track bonuses",
        "points_fees": "quarry and harbor fees",
        **{name: f"{name} at the end" for name in ("fame", "money", "workers")},
        **{name: f"{name} in the province" for name in ("tiles", "buildings", "markets")},
        "upgrades": "upgrades made",
        "river_position": "river space reached",
        **{f"uses_{key}": f"visits to the {name}" for key, name in zip(s.CHAMBER_NAMES, CHAMBERS, strict=True)},
        **{f"uses_{key}": f"visits to the {key}" for key in ("quarry", "harbor")},
        "uses_raja_man_singh": "visits to Raja Man Singh",
        "uses_assorted": "sales of assorted goods",
        "uses_one_kind": "sales of one kind of good",
        "uses_outer_terrace": "visits to the outer terrace",
        "uses_terrace": "visits to a terrace",
        "uses_balcony": "visits to a balcony",
        "uses_pass": "workers with no space to go to",
    }
    topics: ClassVar = {
        SPACES: "An offer is a turn on which the space was free and the player could pay for it.",
        TILES: "An offer is a purchase at which the tile was on top and affordable, and so was another.",
        RIVER: "An offer is a voyage that could have ended on that space or on another.",
        UPGRADES: "An offer is an upgrade that could have gone to that kind of building or to another.",
    }

    def __init__(self, components: Components, rules: s.Rules) -> None:
        self.rules, faces = rules, components.tiles.faces
        self.tiles = [f"{t.id}: {t.colour} {t.cost}, {t.shape}, {', '.join(t.buildings + t.markets)}" for t in faces]

    def ending(self, state: s.State, last_mover: int) -> str:
        return "markers that met" if state.finishers else "the limit on rounds"

    def offers(self, state: s.State, seat: int, legal: Sequence[int], action: int) -> list[Offer]:
        if state.phase == s.TURN:
            return choice(SPACES, {space: SPACE_NAMES[space] for space in legal}, action, seat)
        if state.phase == s.CHOOSING_TILE:
            tops = {stack: state.display[stack - s.STACK] for stack in legal}
            return choice(TILES, {tile: self.tiles[tile - 1] for tile in tops.values()}, tops[action], seat)
        if state.phase == s.SAILING:
            ends = {one: space_ahead(state, self.rules, seat, one - s.SAIL) for one in legal if one > s.SAIL}
            names = {end: f"{end}: {self._reward(state.river[end])}" for end in ends.values()}
            return choice(RIVER, names, ends.get(action, 0), seat)
        if state.phase == s.UPGRADING:
            return choice(UPGRADES, {kind: s.BUILDING_NAMES[kind - s.UPGRADE] for kind in legal}, action, seat)
        return []

    def _reward(self, number: int) -> str:
        return reward_string(self.rules.rewards[number]).replace("_", " ")
