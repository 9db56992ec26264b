"""A position of Rajas of the Ganges, written down as a player is about to place a worker."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from durbar.engine.inputs import Schema, find, match_keys, naming, require
from durbar.engine.notation import Derived, Notation, written_down
from durbar.engine.rajas import province, text
from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components, LandReward, RiverReward
from durbar.engine.rajas.rewards import reward_string
from durbar.engine.rajas.scoring import margin

TileId = Annotated[str, BeforeValidator(lambda tile: tile.get("id") if isinstance(tile, Mapping) else tile)]
Amount = Annotated[int, Field(ge=0, le=5000)]


class Space(Schema):
    workers: list[int] = Field(default_factory=list)
    capacity: Derived = None
    fees: Derived = None


class Stack(Schema):
    top: TileId | None = None
    below: Derived = None


class Laid(Schema):
    cell: tuple[int, int]
    tile: TileId
    roads: str
    covers: bool = False


class Edge(Schema):
    id: str
    reached: bool = False
    has_tile: bool = False
    reward: LandReward | None = None  # of the yield tile
    cell: Any = None
    side: Any = None
    slot: Any = None


class Seat(Schema):
    fame: Amount = 0
    money: Amount
    most_money: Amount | None = None
    karma: int = Field(ge=0, le=s.MAX_KARMA)
    dice: dict[str, list[Annotated[int, Field(ge=1, le=s.FACES)]]] = Field(default_factory=dict)
    boat: int = Field(0, ge=0)
    levels: dict[str, Annotated[int, Field(ge=s.FIRST_LEVEL, le=s.TOP_LEVEL)]] = Field(default_factory=dict)
    province: list[Laid] = Field(default_factory=list)
    yields: list[Edge] = Field(default_factory=list)
    margin: Derived = None
    head_start: Derived = None
    met: Derived = None
    dice_limit: Derived = None
    workers: Derived = None
    workers_left: Derived = None
    markets: Derived = None


class Table(Schema):
    round: int = Field(ge=1)
    stage: int = Field(ge=1, le=s.MAX_WORKERS)
    turn: int = Field(ge=0)
    start_player: int = Field(ge=0)
    spaces: dict[str, Space] = Field(default_factory=dict)
    display: dict[str, Stack] = Field(default_factory=dict)
    covered: list[TileId] = Field(default_factory=list)  # the tiles that lie under others, which the view does not name
    river: Annotated[list[RiverReward], BeforeValidator(lambda river: _without_start(river))] | None = None
    yield_tiles: dict[str, Annotated[int, Field(ge=0)]] | None = None
    seats: list[Seat]
    phase: Derived = None
    next_start_player: Derived = None
    end_triggered: Derived = None
    under_way: Derived = None
    supply: Derived = None
    bridge_after: Derived = None


def _without_start(river: Any) -> Any:
    return river[1:] if isinstance(river, list) and river[:1] == ["start"] else river


class RajasNotation(Notation[s.State]):
    schema = Table

    def __init__(self, components: Components, rules: s.Rules) -> None:
        self.components, self.rules = components, rules
        self.ids = [tile.id for tile in components.tiles.faces]
        self.yield_tiles = [f"{tile.colour} {tile.reward}" for tile in components.yield_tiles.faces]

    def write(self, state: s.State) -> dict[str, Any]:
        seen = text.view(state, self.rules, self.components)
        shown = {*state.display, *(tile for player in state.players for tile in player.province.tiles)}
        table = {key: seen[key] for key in ("round", "stage", "turn", "start_player")}
        table["covered"] = [name for n, name in enumerate(self.ids, 1) if n not in shown and not self._hides(state, n)]
        table["river"] = seen["river"] if any(self.rules.river_tile_counts) else None
        table["yield_tiles"] = seen["yield_tiles"]
        table["spaces"] = {name: {"workers": space["workers"]} for name, space in seen["spaces"].items()}
        table["display"] = {
            name: {"top": stack["top"] and stack["top"]["id"]} for name, stack in seen["display"].items()
        }
        table["seats"] = [
            {key: seat[key] for key in ("fame", "money", "most_money", "karma", "boat", "dice", "levels")}
            | {"province": [laid | {"tile": laid["tile"]["id"]} for laid in seat["province"]]}
            | {"yields": [self._edge(edge) for edge in seat["yields"] if edge["reached"] or edge["has_tile"]]}
            for seat in seen["seats"]
        ]
        return written_down(table)

    def _edge(self, edge: dict[str, Any]) -> dict[str, Any]:
        return {key: edge[key] for key in ("id", "reached", "has_tile")} | {
            "reward": edge["has_tile"] and edge["reward"]
        }

    def _bit(self, number: int) -> tuple[int, int]:
        """A tile's stack, and its bit among the hidden tiles there."""
        stack = self.components.tiles.faces[number - 1].stack
        return stack, 1 << number - self.rules.first_tiles[stack]

    def _hides(self, state: s.State, number: int) -> bool:
        stack, bit = self._bit(number)
        return bool(state.hidden[stack] & bit)

    def _take(self, state: s.State, name: str) -> int:
        """Take a tile out of its stack, and give its number."""
        number = 1 + self.ids.index(find("tile", name, self.ids))
        require(self._hides(state, number), f"tile {name} is in two places; there is one of each")
        stack, bit = self._bit(number)
        state.hidden[stack] ^= bit
        return number

    def read(self, written: Table, state: s.State) -> None:
        rules, seats = self.rules, written.seats
        require(len(seats) == rules.players, f"seats: there are {len(seats)}, but the game is for {rules.players}")
        require(written.round <= rules.round_limit, f"round: the game stops after round {rules.round_limit}")
        for name in "turn", "start_player":
            require(getattr(written, name) < rules.players, f"{name}: seats run from 0 to {rules.players - 1}")
        state.phase, state.round, state.stage = s.TURN, written.round, written.stage
        state.seat, state.start_player = written.turn, written.start_player
        for colour in range(s.COLOURS):  # undo the dealing of the first hand
            state.supply[colour], state.unrolled[colour] = rules.dice_per_colour, 0
        for seat, given in enumerate(seats):
            with naming(f"seat {seat}"):
                self._player(given, state, seat)
                self._province(given, state, state.players[seat].province)
        boats = [seat.boat for seat in seats if 0 < seat.boat < rules.final_space]
        require(len(set(boats)) == len(boats), "two boats are on one river space, which only the first and last allow")
        self._order(state)
        for name, read in ("spaces", self._spaces), ("display", self._display), ("river", self._river):
            with naming(name):
                read(written, state)
        with naming("yield_tiles"):
            self._pool(written, state)

    def _player(self, given: Seat, state: s.State, seat: int) -> None:
        rules, player = self.rules, state.players[seat]
        require(given.boat <= rules.final_space, f"boat: the river ends at space {rules.final_space}")
        most = given.money if given.most_money is None else given.most_money
        require(given.money <= max(most, rules.seats[seat].starting_money), "most_money is less than money")
        player.fame, player.money, player.most_money, player.boat = given.fame, given.money, most, given.boat
        earned = given.fame >= rules.fame_track.worker, most >= rules.money_track.worker, given.boat > rules.bridge
        player.workers = min(s.FIRST_WORKERS + sum(earned), rules.worker_limit)  # RG-44
        for kind, level in match_keys("building", given.levels, s.BUILDING_NAMES).items():
            player.levels[s.BUILDING_NAMES.index(kind)] = level
        held, limit = sum(map(len, given.dice.values())), rules.seats[seat].dice_limit
        require(held <= limit, f"dice: it holds {held}, but the limit is {limit}")
        player.hand.size, player.hand.karma = held, given.karma
        for name, faces in match_keys("colour", given.dice, s.COLOUR_NAMES).items():
            colour = s.COLOUR_NAMES.index(name)
            require(len(faces) <= state.supply[colour], f"dice: the game has only {rules.dice_per_colour} {name} ones")
            state.supply[colour] -= len(faces)
            for face in faces:
                player.hand.dice[colour][face] += 1

    def _province(self, given: Seat, state: s.State, land: s.Province) -> None:
        rules, edges = self.rules, self.components.province.yields
        for laid in given.province:
            with naming(f"province: {laid.tile}"):
                require(laid.cell in self.components.province.cells(), f"there is no cell {list(laid.cell)}")
                cell, number = laid.cell[0] * s.WIDTH + laid.cell[1], self._take(state, laid.tile)
                require(not land.tiles[cell], f"cell {list(laid.cell)} is given twice; list only the tile on top")
                roads = sum({1 << s.SIDE_NAMES.index(find("side", side, s.SIDE_NAMES)) for side in laid.roads})
                shape = self.components.tiles.faces[number - 1].shape
                require(rules.tiles[number].rotations >> roads & 1, f"a {shape} cannot have the roads {laid.roads!r}")
                province.lay_tile(land, rules, number, cell, roads)
                land.covered |= laid.covers << cell
                land.reached |= province.yields_reached(land, rules, cell, roads)
        is_linked = province.stays_linked(land, rules, rules.residence, rules.residence_roads)
        require(is_linked, "province: a tile is off the roads; every one must be linked to the residence")
        for edge in given.yields:
            slot = [one.id for one in edges].index(find("yield", edge.id, (one.id for one in edges)))
            land.reached |= edge.reached << slot
            if edge.has_tile:
                require(rules.navaratnas, f"yields: {edge.id}: only Navaratnas has yield tiles to lay")
                name = find("yield tile for this slot", f"{edges[slot].slot} {edge.reward}", self.yield_tiles)
                land.yield_tiles[slot] = 1 + self.yield_tiles.index(name)

    def _order(self, state: s.State) -> None:
        """RG-9, RG-49: the stage and whose turn it is say how many workers each has placed, and who has finished."""
        order = [(state.start_player + step) % self.rules.players for step in range(self.rules.players)]
        require(state.stage <= state.players[state.seat].workers, f"seat {state.seat} has no worker for this stage")
        for place, seat in enumerate(order):
            player, has_played = state.players[seat], place < order.index(state.seat)
            player.placed = min(player.workers, state.stage - (not has_played))
            if margin(player, self.rules) >= 0 and has_played:
                state.finishers = player.met = state.finishers + 1
            elif (state.round, state.stage) != (1, 1):
                require(margin(player, self.rules) < 0, f"seat {seat}'s markers have met, so the game would be over")
        state.next_start_player = order[1]

    def _spaces(self, written: Table, state: s.State) -> None:
        posts: list[list[int]] = [[] for _ in range(self.rules.players)]
        for name, given in match_keys("space", written.spaces, text.SPACE_NAMES[: s.SPACES]).items():
            space = text.SPACE_NAMES.index(name)
            room = self.rules.capacity[space]
            require(len(given.workers) <= room, f"{name} has {len(given.workers)} workers, but room for {room}")
            state.used[space] = len(given.workers)
            for seat in given.workers:
                require(0 <= seat < self.rules.players, f"{name}: seats run from 0 to {self.rules.players - 1}")
                posts[seat].append(space)
                if space == s.GREAT_MOGUL:
                    state.next_start_player = seat
        for seat, (player, own) in enumerate(zip(state.players, posts, strict=False)):
            require(
                len(own) <= player.placed, f"seat {seat} has {len(own)} workers out, but has had {player.placed} turns"
            )
            require(own.count(s.ASSORTED) < 2, f"seat {seat} has used market assorted twice in one round")  # RG-30
            for place in range(player.placed):
                player.posts[place] = own[place] if place < len(own) else s.PASS

    def _display(self, written: Table, state: s.State) -> None:
        covers = sum(laid.covers for seat in written.seats for laid in seat.province)
        require(covers == len(written.covered), f"{covers} tiles lie under others; list them as covered = [IDS]")
        for name in written.covered:
            self._take(state, name)
        for name, given in match_keys("stack", written.display, text.STACK_NAMES).items():
            if given.top is not None:
                stack, number = text.STACK_NAMES.index(name), self._take(state, given.top)
                require(self._bit(number)[0] == stack, f"{given.top} does not belong to the {name} stack")
                state.display[stack] = number
        for stack, name in enumerate(text.STACK_NAMES):
            require(state.display[stack] or not state.hidden[stack], f"the {name} stack has tiles left; give its top")

    def _river(self, written: Table, state: s.State) -> None:
        rules = self.rules
        tiles = [
            number
            for number, count in zip(rules.river_tiles, rules.river_tile_counts, strict=True)
            for _ in range(count)
        ]
        if written.river is None:
            require(not tiles, "is missing; with ganga, list the reward of every space")
            return
        require(len(written.river) == rules.final_space, f"it has {rules.final_space} spaces after the start")
        for space, reward in enumerate(written.river, 1):
            options = [rules.river[space], *tiles * (space < rules.final_space)]
            found = next((number for number in options if reward_string(rules.rewards[number]) == reward), 0)
            require(found, f"space {space} does not pay {reward!r}, and no Ganga tile that does could lie there")
            state.river[space] = found
            if found in tiles:
                tiles.remove(found)

    def _pool(self, written: Table, state: s.State) -> None:
        laid = Counter(kind - 1 for player in state.players for kind in player.province.yield_tiles)
        given = match_keys("yield tile", written.yield_tiles or {}, self.yield_tiles)
        for kind, name in enumerate(self.yield_tiles):
            left = self.rules.yield_tiles[kind].count - laid[kind]
            count = left if written.yield_tiles is None else given.get(name, 0)
            require(0 <= count <= left, f"this game has only {self.rules.yield_tiles[kind].count} of {name!r}")
            state.pool[kind] = count
        require(self.rules.navaratnas or any(state.pool), "the white pile is never empty, as it is reshuffled at once")
