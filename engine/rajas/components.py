"""The parameters and the component file of Rajas of the Ganges, and their checks. `packing` makes `Rules` of them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from durbar.engine import ruleset
from durbar.engine.inputs import InputError, Schema, find, match_keys, one_of, require
from durbar.engine.inputs.proofreading import going_on
from durbar.engine.rajas import state as s
from durbar.engine.rajas.rewards import read_reward, reward_string

PARTS = "tiles", "province", "river", "boards", "yield_tiles"  # of which the built-in file has stand-ins
STEPS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}


def _starting_money(seat: int) -> Any:
    return Field(3 + seat, ge=0, le=50, description=f"Seat {seat}'s money at the start")


def _handicap(seat: int) -> Any:
    return Field(False, description=f"Seat {seat} has the Navaratnas province and dice limit in the basic game")


class Parameters(ruleset.Parameters):
    players: int = Field(4, ge=2, le=s.MAX_PLAYERS, description="Number of players")
    navaratnas: bool = Field(False, description="The Navaratnas variant: 6 workers, 8 dice, and yield tiles to lay")
    ganga: bool = Field(False, description="The Ganga module: tiles that replace some of the river's rewards")
    track_length: int = Field(61, ge=1, le=200, description="Fame plus half of money at which the markers meet")
    round_limit: int = Field(40, ge=1, le=100, description="The game stops after this round at the latest")
    starting_money_0: int = _starting_money(0)
    starting_money_1: int = _starting_money(1)
    starting_money_2: int = _starting_money(2)
    starting_money_3: int = _starting_money(3)
    handicap_0: bool = _handicap(0)
    handicap_1: bool = _handicap(1)
    handicap_2: bool = _handicap(2)
    handicap_3: bool = _handicap(3)
    head_start_0: int = ruleset.head_start(0)
    head_start_1: int = ruleset.head_start(1)
    head_start_2: int = ruleset.head_start(2)
    head_start_3: int = ruleset.head_start(3)
    position: str = ruleset.position()

    @model_validator(mode="after")
    def _check_seats(self) -> Self:
        for name in self.model_dump(exclude_defaults=True):
            if name[-1].isdigit() and int(name[-1]) >= self.players:
                raise InputError(f"{name}: {self.players} players have seats 0 to {self.players - 1}; leave it out")
            if name.startswith("handicap") and self.navaratnas:
                raise InputError(f"{name} belongs to the basic game; leave out either it or navaratnas")
            if name.startswith(ruleset.HEAD_START) and getattr(self, name) >= self.track_length:
                raise InputError(f"{name} would win before the first turn; keep it under {self.track_length}")
        return self


def _river_reward(text: str) -> str:
    return reward_string(read_reward(text))


def _land_reward(text: str) -> str:
    if read_reward(text).chambers:
        raise InputError("only the river can give a chamber's effect; choose another reward")
    return _river_reward(text)


def _market(text: str) -> str:
    if not (found := re.fullmatch(rf"(\w+)\s+([1-{s.MAX_MARKET}])", text)):
        raise InputError(f"write a market as a good and a value from 1 to {s.MAX_MARKET}, like 'tea 2', not {text!r}")
    return f"{find('good', found[1], s.GOOD_NAMES)} {found[2]}"


def _label(text: str) -> str:
    if not text.isprintable() or " " in text or not 1 <= len(text) <= 8:
        raise InputError(f"an id is 1 to 8 printable characters with no spaces, not {text!r:.40}")
    return text


def _refuse_repeats(what: str, values: Iterable[Any]) -> None:
    for value, count in Counter(values).items():
        with going_on():
            require(count == 1, f"{what} {value} is given {count} times; keep one")


Colour = Annotated[str, one_of("colour", s.COLOUR_NAMES)]
SlotColour = Annotated[str, one_of("yield tile colour", s.SLOT_NAMES)]
Side = Annotated[str, one_of("side", s.SIDE_NAMES)]
RiverReward = Annotated[str, AfterValidator(_river_reward)]
LandReward = Annotated[str, AfterValidator(_land_reward)]
Label = Annotated[str, AfterValidator(_label)]
Count = Annotated[int, Field(ge=0, le=12)]
Fees = Annotated[list[Annotated[int, Field(ge=0, le=20, strict=True)]], Field(max_length=s.MAX_FEES)]


class Dice(Schema):
    per_colour: int = Field(ge=s.MAX_PLAYERS, le=30)
    limit: int = Field(ge=s.COLOURS, le=12)
    navaratnas_limit: int = Field(ge=s.COLOURS, le=12)


class Bonus(Schema):
    space: int = Field(ge=1, le=400)
    reward: LandReward
    optional: bool = False
    end_of_turn: bool = False


class Track(Schema):
    worker: int = Field(ge=1, le=400)
    bonuses: list[Bonus] = Field(max_length=s.MAX_BONUSES)


class Board(Schema):
    players: int = Field(ge=2, le=s.MAX_PLAYERS)
    quarry_fees: Fees
    harbor_fees: Fees
    assorted: Count
    one_kind: Count
    outer_terrace: Count
    terrace: Count
    balcony: Count


class Yield(Schema):
    id: Label
    row: int
    column: int
    side: Side
    reward: LandReward
    slot: SlotColour
    navaratnas_reward: LandReward


class Province(Schema):
    rows: list[str] = Field(min_length=1, max_length=s.MAX_ROWS)
    residence_roads: list[Side] = Field(min_length=1)
    yields: list[Yield] = Field(max_length=s.MAX_YIELDS)

    def cells(self, mark: str = ".") -> list[tuple[int, int]]:
        rows = enumerate(self.rows)
        return [(row, column) for row, marks in rows for column, found in enumerate(marks) if found == mark]

    @field_validator("rows")
    @classmethod
    def _check_rows(cls, rows: list[str]) -> list[str]:
        rows = ["".join(row.split()).upper() for row in rows]
        for number, row in enumerate(rows):
            if not re.fullmatch(rf"[.R#]{{1,{s.WIDTH - 1}}}", row):
                raise InputError(f"row {number} is {row!r:.40}; write 1 to {s.WIDTH - 1} of '.', 'R' and '#'")
        if (residences := "".join(rows).count("R")) != 1:
            raise InputError(f"there are {residences} residences; mark exactly one with 'R'")
        if not 1 <= (cells := "".join(rows).count(".")) <= s.MAX_CELLS:
            raise InputError(f"there are {cells} cells; mark 1 to {s.MAX_CELLS} with '.'")
        return rows

    @model_validator(mode="after")
    def _check_roads(self) -> Self:
        _refuse_repeats("the residence's road", self.residence_roads)
        unreached, ends = self.cells(), [(*self.cells("R")[0], side) for side in self.residence_roads]
        for row, column, side in ends:
            if (cell := (row + STEPS[side][0], column + STEPS[side][1])) in unreached:
                unreached.remove(cell)
                ends += [(*cell, onward) for onward in STEPS]
        if unreached:  # RG-25
            row, column = unreached[0]
            raise InputError(f"no road can reach row {row}, column {column}; mend rows or residence_roads")
        return self

    @model_validator(mode="after")
    def _check_yields(self) -> Self:
        _refuse_repeats("the yield", (edge.id for edge in self.yields))
        taken: dict[tuple[int, int, str], str] = {}
        for edge in self.yields:
            with going_on("province"):
                self._check_yield(edge, taken)
        return self

    def _check_yield(self, edge: Yield, taken: dict[tuple[int, int, str], str]) -> None:
        place, (down, right) = f"row {edge.row}, column {edge.column}", STEPS[edge.side]
        if (edge.row, edge.column) not in self.cells():
            raise InputError(f"yield {edge.id!r}: {place} is not a cell; rows and columns count from 0")
        if (edge.row + down, edge.column + right) in self.cells() + self.cells("R"):
            raise InputError(f"yield {edge.id!r}: side {edge.side} of {place} is not on the edge; choose another")
        if (other := taken.setdefault((edge.row, edge.column, edge.side), edge.id)) != edge.id:
            raise InputError(f"yields {other!r} and {edge.id!r} lie on the same side of {place}; move one")


class RiverSpace(Schema):
    id: int
    reward: RiverReward


class RiverTile(Schema):
    reward: RiverReward
    count: Count


class River(Schema):
    bridge_after: int = Field(ge=0)
    spaces: list[RiverSpace] = Field(min_length=1, max_length=s.MAX_RIVER)
    ganga_tiles: list[RiverTile] = Field(max_length=s.MAX_RIVER_TILES)

    @model_validator(mode="after")
    def _check_course(self) -> Self:
        with going_on("river"):
            for number, space in enumerate(self.spaces, 1):
                require(
                    space.id == number, f"space {space.id} stands where {number} should; number them in order from 1"
                )
        with going_on("river"):
            last = len(self.spaces)
            require(
                self.bridge_after < last,
                f"bridge_after is {self.bridge_after}; it must be below the final space, {last}",
            )
        _refuse_repeats("the Ganga tile", (repr(tile.reward) for tile in self.ganga_tiles))
        return self


class YieldTile(Schema):
    colour: SlotColour
    reward: LandReward
    count: Count


class YieldTiles(Schema):
    faces: list[YieldTile] = Field(max_length=s.MAX_YIELD_TILES)

    def count(self, colour: str) -> int:
        return sum(tile.count for tile in self.faces if tile.colour == colour)

    @model_validator(mode="after")
    def _check_faces(self) -> Self:
        _refuse_repeats("the tile", (f"{tile.colour} {tile.reward!r}" for tile in self.faces))
        if not self.count("white"):
            raise InputError("there is no white tile for the Dancer to draw; add one")
        return self


class Tile(Schema):
    id: Label
    colour: Colour
    back: Annotated[str, one_of("back", s.BACK_NAMES)]
    cost: int = Field(ge=1, le=30)
    shape: Annotated[str, one_of("shape", s.SHAPES)]
    buildings: list[Annotated[str, one_of("building", s.BUILDING_NAMES)]] = Field([], max_length=2)
    markets: list[Annotated[str, AfterValidator(_market)]] = Field([], max_length=2)

    @property
    def stack(self) -> int:
        return s.COLOUR_NAMES.index(self.colour) * s.BACKS + s.BACK_NAMES.index(self.back)

    @model_validator(mode="after")
    def _check_contents(self) -> Self:
        if not self.buildings and not self.markets:
            raise InputError("has neither buildings nor markets; give it at least one")  # RG-2
        return self


class Tiles(Schema):
    faces: list[Tile] = Field(min_length=1)

    @field_validator("faces")
    @classmethod
    def _sort_into_stacks(cls, faces: list[Tile]) -> list[Tile]:
        _refuse_repeats("the id", (repr(tile.id) for tile in faces))
        for stack, count in Counter(f"{tile.colour} {tile.back}" for tile in faces).items():
            with going_on("tiles"):
                require(count <= s.MAX_STACK, f"there are {count} {stack} tiles; a stack holds at most {s.MAX_STACK}")
        return sorted(faces, key=lambda tile: tile.stack)


class Components(Schema):
    format_version: Literal[1]
    real: list[Annotated[str, one_of("part", PARTS)]] = Field([], exclude=True)  # typed in from the box
    dice: Dice
    fame_track: Track
    money_track: Track
    balconies: dict[str, Colour]
    boards: list[Board]
    province: Province
    river: River
    yield_tiles: YieldTiles
    tiles: Tiles

    @field_validator("balconies")
    @classmethod
    def _check_balconies(cls, balconies: dict[str, str]) -> dict[str, str]:
        balconies = match_keys("colour", balconies, s.COLOUR_NAMES)
        if missing := [colour for colour in s.COLOUR_NAMES if colour not in balconies]:
            raise InputError(f"{missing[0]!r} is missing; say which colour it buys")
        if same := [colour for colour, bought in balconies.items() if bought == colour]:
            raise InputError(f"{same[0]!r} buys its own colour; choose another")  # RG-34
        return balconies
