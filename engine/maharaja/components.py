"""Maharaja's parameters, and the form of its component file. packing.py checks that the entries fit together."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from durbar.engine import ruleset
from durbar.engine.inputs import InputError, Schema, one_of
from durbar.engine.maharaja.state import (
    COLOURS,
    LEAVING,
    MAX_AREAS,
    MAX_ARMIES,
    MAX_CARDS,
    MAX_FOREIGN,
    MAX_NATIONS,
    MAX_SEAS,
    MAX_TURNS,
    SEATS,
)


def _printable(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"{name!r} has a character that cannot be printed; remove it")
    return name


def _in_halves(points: float) -> float:
    if points * 2 != int(points * 2):
        raise InputError(f"{points} is not a whole or half point; round it")
    return points


# With these limits no card value passes an Int8, and no nation's points for one turn an Int16.
Name = Annotated[str, Field(min_length=1, max_length=40), AfterValidator(_printable)]
Points = Annotated[float, Field(ge=0, le=50), AfterValidator(_in_halves)]
Turn = Annotated[int, Field(ge=1, le=MAX_TURNS)]
Armies = Annotated[int, Field(ge=0, le=MAX_ARMIES)]
AreaCount = Annotated[int, Field(ge=0, le=MAX_AREAS)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]


class Parameters(ruleset.Parameters):
    players: int = Field(SEATS, ge=SEATS, le=SEATS, description="Number of players: always 4")
    last_turn: int = Field(0, ge=0, le=MAX_TURNS, description="End after this turn; 0 plays the whole scenario")
    ganges_bonus: int = Field(6, ge=0, le=60, description="Growth points for holding all the Ganges areas")
    arms: bool = Field(False, description="Colonial nations may arm Indian ones")
    head_start_0: int = ruleset.head_start(0)
    head_start_1: int = ruleset.head_start(1)
    head_start_2: int = ruleset.head_start(2)
    head_start_3: int = ruleset.head_start(3)
    position: str = ruleset.position()


class Item(Schema):
    basis: Annotated[str, one_of("basis", ("sourced", "reconstructed", "real"))] = "reconstructed"
    note: str = ""


class Place(Item):
    name: Name
    lat: Latitude
    long: Longitude
    borders: list[Name] = Field(default_factory=list)  # places of the same kind


class Area(Place):
    region: Name
    terrain: Annotated[str, one_of("terrain", ("plain", "hiland"))]
    straits: list[Name] = Field(default_factory=list)
    coasts: list[Name] = Field(default_factory=list)


class ForeignArea(Place):
    leads_into: list[Name] = Field(min_length=1)


class Sea(Place):
    east_edge: bool = False


class Ganges(Item):
    areas: list[Name]


class Award(Schema):
    turns: list[Turn]
    points: Points


class Bounty(Award):
    leader: Name


class Submission(Schema):
    to: list[Name]
    areas: AreaCount
    forced: bool = False
    any_time: bool = False
    overlord_areas: AreaCount = 0
    last_turn: Turn = MAX_TURNS


class Nation(Item):
    name: Name
    colour: Annotated[str, one_of("colour", COLOURS)]
    counters: int = Field(ge=1, le=MAX_ARMIES)
    starts_in: list[Name] = Field(default_factory=list)
    colonial: bool = False
    factories: AreaCount = 0
    growth_marker: bool = False
    boats: list[Turn] = Field(default_factory=list)
    exit: Award | None = None
    bounty: Bounty | None = None
    submission: Submission | None = None


class Arrival(Item):
    turn: Turn
    nation: Name
    armies: Armies
    place: Name = "on map"
    leader: Name | None = None
    leader_leaves: Annotated[str, one_of("time", LEAVING)] = LEAVING[0]
    major: bool = False


class Clause(Schema):
    areas: list[Name]
    points: Points


class Card(Item):
    nation: Name
    turns: list[Turn]
    clauses: list[Clause]
    per_sea: Points = 0


class Succession(Item):
    turn: Turn
    nation: Name
    heir: Name
    fallback_area: Name
    fallback_armies: Armies


class Heir(Schema):
    name: Name
    takes: Annotated[str, one_of("share", ("heartland", "any areas", "connected areas", "zone"))]
    center: Name | None = None
    areas: AreaCount = 0
    joined_by: Name | None = None
    excluding: list[Name] = Field(default_factory=list)
    center_armies: Armies = 0
    neighbour_armies: Armies = 0
    minimum: Armies = 0


class BreakUp(Item):
    turn: Turn
    nation: Name
    heirs: list[Heir]


class Shore(Schema):
    name: Name
    points: list[tuple[Latitude, Longitude]] = Field(min_length=3)


class Components(Schema):
    format_version: Literal[1]
    turns: Turn
    ganges: Ganges
    areas: list[Area] = Field(min_length=1, max_length=MAX_AREAS)
    foreign_areas: list[ForeignArea] = Field(default_factory=list, max_length=MAX_FOREIGN)
    seas: list[Sea] = Field(default_factory=list, max_length=MAX_SEAS)
    nations: list[Nation] = Field(min_length=1, max_length=MAX_NATIONS)
    arrivals: list[Arrival] = Field(default_factory=list)
    cards: list[Card] = Field(max_length=MAX_CARDS - 1)
    successions: list[Succession] = Field(default_factory=list)
    breakups: list[BreakUp] = Field(default_factory=list)
    shores: list[Shore] = Field(default_factory=list)

    @property
    def places(self) -> list[Place]:
        """In the order of their numbers."""
        return [*self.areas, *self.foreign_areas, *self.seas]

    @property
    def leaders(self) -> list[str]:
        return [arrival.leader for arrival in self.arrivals if arrival.leader]

    @property
    def items(self) -> list[Item]:
        events = [*self.successions, *self.breakups]
        return [self.ganges, *self.places, *self.nations, *self.arrivals, *self.cards, *events]
