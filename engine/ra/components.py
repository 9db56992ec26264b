"""Ra's parameters and component file, and their checks. `packing` makes `Rules` of them."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from durbar.engine import ruleset
from durbar.engine.inputs import InputError, Schema, match_keys
from durbar.engine.ra.state import MAX_PLAYERS, MAX_RA_LIMIT, MAX_SUN, TILES

# With these limits no count passes an Int8 and no score an Int16.
Points = Annotated[int, Field(ge=-50, le=50)]
Copies = Annotated[int, Field(ge=0, le=60)]
Sun = Annotated[int, Field(ge=1, le=MAX_SUN)]


class Parameters(ruleset.Parameters):
    players: int = Field(4, ge=2, le=MAX_PLAYERS, description="Number of players")
    free_deal: bool = Field(False, description="Seat 0 starts the game with any sun set, not always the highest")
    starting_score: int = Field(10, ge=0, le=1000, description="Everyone's points at the start")
    track_size: int = Field(8, ge=1, le=30, description="Tiles that the auction track holds")
    ra_limit: int = Field(0, ge=0, le=MAX_RA_LIMIT, description="Ra tiles in an epoch; 0 takes the component file's")
    head_start_0: int = ruleset.head_start(0)
    head_start_1: int = ruleset.head_start(1)
    head_start_2: int = ruleset.head_start(2)
    head_start_3: int = ruleset.head_start(3)
    head_start_4: int = ruleset.head_start(4)
    position: str = ruleset.position()


class Setup(Schema):
    players: int = Field(ge=2, le=MAX_PLAYERS)
    ra_limit: int = Field(ge=1, le=MAX_RA_LIMIT)
    center_sun: Sun
    suns: list[Annotated[list[Sun], Field(min_length=1)]]

    @model_validator(mode="after")
    def _check_suns(self) -> Self:
        if len(self.suns) != self.players:
            raise InputError(f"{self.players} players need {self.players} sets of suns, not {len(self.suns)}")
        suns = [self.center_sun, *(sun for group in self.suns for sun in group)]
        if repeated := [sun for sun in suns if suns.count(sun) > 1]:
            raise InputError(f"sun {repeated[0]} is used twice with {self.players} players; there is one of each")
        return self


class ScoringTable(Schema):
    god: Points
    gold: Points
    most_pharaohs: Points
    fewest_pharaohs: Points
    flood: Points
    nile: Points
    civilization_kinds: list[Points] = Field(min_length=6, max_length=6)
    monument_kinds: list[Points] = Field(min_length=9, max_length=9)
    monument_copies: list[Points] = Field(min_length=6, max_length=6)
    most_suns: Points
    fewest_suns: Points


class Components(Schema):
    format_version: Literal[1]
    tiles: dict[str, Copies]
    setups: list[Setup]
    scoring: ScoringTable

    @field_validator("tiles")
    @classmethod
    def _check_tiles(cls, tiles: dict[str, int]) -> dict[str, int]:
        tiles = match_keys("tile", tiles, TILES)
        if missing := [tile for tile in TILES if tile not in tiles]:
            raise InputError(f"{missing[0]!r} is missing; give it 0 to play without it")
        return tiles
