"""Packs checked components and parameters into the `Rules` record that compiled code reads."""

from durbar.engine.inputs import InputError
from durbar.engine.rajas import components as c
from durbar.engine.rajas import state as s
from durbar.engine.rajas.rewards import read_reward
from durbar.engine.rajas.state import Reward, Rules, Seat, Tile, Track, YieldTile


class RewardTable:
    """Numbers the rewards of one variant. Reward 0 is nothing."""

    def __init__(self) -> None:
        self.rewards = [Reward()]

    def add(self, text: str, source: int, *, parts: int = 0, optional: bool = False, last: bool = False) -> int:
        reward = read_reward(text)
        reward.parts |= parts
        reward.source, reward.optional, reward.last = source, optional, last
        self.rewards.append(reward)
        return len(self.rewards) - 1


def pack(components: c.Components, parameters: c.Parameters) -> Rules:
    table, dice = RewardTable(), components.dice
    rules = Rules(
        players=parameters.players,
        navaratnas=parameters.navaratnas,
        worker_limit=s.MAX_WORKERS if parameters.navaratnas else s.MAX_WORKERS - 1,  # RG-44, RG-53
        dice_per_colour=dice.per_colour,
        round_limit=parameters.round_limit,
        track_length=parameters.track_length,
        fame_track=_track(components.fame_track, table),
        money_track=_track(components.money_track, table),
    )
    basic = [table.add(edge.reward, s.FROM_YIELDS) for edge in components.province.yields]
    smaller = [table.add(edge.navaratnas_reward, s.FROM_YIELDS) for edge in components.province.yields]
    for seat in range(parameters.players):
        other_side = parameters.navaratnas or getattr(parameters, f"handicap_{seat}")  # RG-53, RG-54, RG-61
        rules.seats[seat] = Seat(
            starting_money=getattr(parameters, f"starting_money_{seat}"),
            dice_limit=dice.navaratnas_limit if other_side else dice.limit,
            yields=smaller if other_side else basic,
        )
    _pack_spaces(rules, components, parameters, table)
    _pack_province(rules, components.province)
    _pack_river(rules, components.river, parameters, table)
    _pack_yield_tiles(rules, components, parameters, table)
    _pack_tiles(rules, components.tiles.faces)
    for number, reward in enumerate(table.rewards):
        rules.rewards[number] = reward
    return rules


def _track(track: c.Track, table: RewardTable) -> Track:
    bonuses = sorted(track.bonuses, key=lambda bonus: bonus.space)
    return Track(
        worker=track.worker,
        bonus_count=len(bonuses),
        spaces=[bonus.space for bonus in bonuses],
        bonuses=[table.add(b.reward, s.FROM_BONUSES, optional=b.optional, last=b.end_of_turn) for b in bonuses],
    )


def _pack_spaces(rules: Rules, components: c.Components, parameters: c.Parameters, table: RewardTable) -> None:
    boards = [board for board in components.boards if board.players == parameters.players]
    if len(boards) != 1:
        raise InputError(
            f"{parameters.components}: boards: there are {len(boards)} for {rules.players} players; give exactly one"
        )
    (board,) = boards
    capacity = [len(board.quarry_fees), len(board.harbor_fees), board.assorted, *[board.one_kind] * s.GOODS]
    capacity += [board.outer_terrace, *[board.terrace] * s.COLOURS, *[board.balcony] * s.COLOURS, *[1] * s.CHAMBERS]
    for space, count in enumerate(capacity):
        rules.capacity[space] = count
    for space, fees in enumerate((board.quarry_fees, board.harbor_fees)):
        for place, fee in enumerate(fees):
            rules.fees[space][place] = fee
    rewards = rules.space_rewards  # RG-29, RG-32 to RG-38
    rewards[s.ASSORTED] = table.add("assorted", s.FROM_MARKET_PLACE)
    rewards[s.OUTER_TERRACE] = table.add("money 2", s.FROM_PALACE, parts=1 << s.REROLL_PART)
    for colour, name in enumerate(s.COLOUR_NAMES):
        rewards[s.TERRACE + colour] = table.add(f"dice_{name} 1", s.FROM_PALACE)
        rewards[s.BALCONY + colour] = table.add(f"dice_{components.balconies[name]} 2", s.FROM_PALACE)
    rewards[s.GREAT_MOGUL] = table.add("fame 2", s.FROM_PALACE)
    rewards[s.DANCER] = table.add("dice_any 2", s.FROM_PALACE, parts=1 << s.YIELD_TILE_PART)
    rewards[s.YOGI] = table.add("karma 2, dice_any 1", s.FROM_PALACE)
    rewards[s.RAJA_MAN_SINGH] = table.add("money 3, upgrade", s.FROM_PALACE)


def _pack_province(rules: Rules, province: c.Province) -> None:
    rules.cells = sum(1 << row * s.WIDTH + column for row, column in province.cells())
    (rules.residence,) = (row * s.WIDTH + column for row, column in province.cells("R"))
    rules.residence_roads = sum(1 << s.SIDE_NAMES.index(side) for side in province.residence_roads)
    rules.yield_count = len(province.yields)
    for slot, edge in enumerate(province.yields):
        rules.yield_at[edge.row * s.WIDTH + edge.column][s.SIDE_NAMES.index(edge.side)] = slot + 1
        rules.slot_colours[slot] = s.SLOT_NAMES.index(edge.slot)


def _pack_river(rules: Rules, river: c.River, parameters: c.Parameters, table: RewardTable) -> None:
    if parameters.ganga and not any(tile.count for tile in river.ganga_tiles):  # RG-62
        raise InputError(f"{parameters.components}: river, ganga_tiles: there are none; add some, or leave out ganga")
    rules.final_space, rules.bridge = len(river.spaces), river.bridge_after
    for space in river.spaces:
        rules.river[space.id] = table.add(space.reward, s.FROM_RIVER)
    for kind, tile in enumerate(river.ganga_tiles if parameters.ganga else []):
        rules.river_tiles[kind], rules.river_tile_counts[kind] = table.add(tile.reward, s.FROM_RIVER), tile.count


def _pack_yield_tiles(rules: Rules, components: c.Components, parameters: c.Parameters, table: RewardTable) -> None:
    brown_slots = sum(edge.slot == "brown" for edge in components.province.yields)
    if parameters.navaratnas and (components.yield_tiles.count("brown") < parameters.players or not brown_slots):
        raise InputError(  # RG-55
            f"{parameters.components}: Navaratnas needs a brown yield tile for each player and a brown slot, but there "
            f"are {components.yield_tiles.count('brown')} and {brown_slots}; add to yield_tiles or province.yields"
        )
    for kind, tile in enumerate(components.yield_tiles.faces):
        rules.yield_tiles[kind] = YieldTile(
            colour=s.SLOT_NAMES.index(tile.colour),
            count=tile.count if parameters.navaratnas or tile.colour == "white" else 0,
            reward=table.add(tile.reward, s.FROM_YIELDS),
        )


def _pack_tiles(rules: Rules, faces: list[c.Tile]) -> None:
    for number, tile in enumerate(faces, 1):
        rules.first_tiles[tile.stack] = rules.first_tiles[tile.stack] or number
        rules.stack_sizes[tile.stack] += 1
        roads, markets = s.SHAPES[tile.shape], [market.split() for market in tile.markets]
        rotations = {(roads << turns | roads >> s.SIDES - turns) % 2**s.SIDES for turns in range(s.SIDES)}
        rules.tiles[number] = Tile(
            cost=tile.cost,
            roads=roads,
            rotations=sum(1 << rotation for rotation in rotations),
            buildings=[s.BUILDING_NAMES.index(kind) for kind in tile.buildings],
            building_count=len(tile.buildings),
            goods=[s.GOOD_NAMES.index(good) for good, _ in markets],
            values=[int(value) for _, value in markets],
            market_count=len(markets),
        )
