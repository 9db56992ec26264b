"""Holding a component file of Rajas against the box: its totals, what is still the stand-in's, and its pictures."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from durbar.engine.aids import Aid, Proof, Total
from durbar.engine.events import listed
from durbar.engine.inputs import read_toml
from durbar.engine.rajas import pieces
from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import PARTS, STEPS, Board, Components
from durbar.engine.rajas.pieces import TILE, at, centre, write
from durbar.engine.rajas.words import spelt
from durbar.engine.svg import picture, tag

STAND_IN = (
    "The components are a stand-in: the tiles, province, river and worker spaces are reconstructed, "
    "so these results describe this edition and not the published game."
)
INVENTED = "tiles", "province", "river"  # so freely that no box could match them throughout
ROADS = {"straight": "NS", "bend": "NE", "fork": "NES", "cross": "NESW"}
RIVER_ROW, RIVER_STEP = 7, 140  # spaces, and pixels


@cache
def _built_in() -> Components:
    return Components.model_validate(read_toml(Path(__file__).with_name("components.toml")))


def _entries(edition: Components) -> dict[str, dict[str, Any]]:
    """Of each reconstructed part, by name."""
    province, river = edition.province, edition.river
    return {
        "tiles": {tile.id: tile.model_dump(exclude={"id"}) for tile in edition.tiles.faces},
        "province": {"the layout": (province.rows, province.residence_roads)}
        | {edge.id: edge.model_dump(exclude={"id"}) for edge in province.yields},
        "river": {f"space {space.id}": space for space in river.spaces}
        | {"the bridge": river.bridge_after, "the Ganga tiles": river.ganga_tiles},
        "boards": {f"for {board.players} players": board for board in edition.boards},
        "yield_tiles": {f"{tile.colour} {tile.reward}": tile for tile in edition.yield_tiles.faces},
    }


def _stand_ins(edition: Components) -> dict[str, list[str]]:
    """The parts that cannot count as real, each with its entries that are as the stand-in has them."""
    own, ours, found = _entries(edition), _entries(_built_in()), {}
    for part in PARTS:
        kept = [name for name, entry in own[part].items() if entry in ours[part].values()]
        if part not in edition.real or (part in INVENTED and len(kept) == len(own[part])):
            found[part] = kept
    return found


def _spaces(board: Board) -> int:
    counted = len(board.quarry_fees) + len(board.harbor_fees) + board.assorted + s.GOODS * board.one_kind
    return counted + board.outer_terrace + s.COLOURS * (board.terrace + board.balcony) + s.CHAMBERS


def totals(edition: Components) -> list[Total]:
    """RG-1, RG-2, RG-5, RG-62, and the rulebook's list of contents."""
    colours = Counter(tile.colour for tile in edition.tiles.faces)
    yield_tiles = zip(s.SLOT_NAMES, (8, 9, 6, 7), strict=True)
    return [
        Total("province tiles", colours.total(), 64),
        *(Total(f"{colour} tiles", colours[colour], 16) for colour in s.COLOUR_NAMES),
        Total("stacks of tiles", len({tile.stack for tile in edition.tiles.faces}), 12),
        Total("dice of each colour", edition.dice.per_colour, 12),
        Total("cells in the province", len(edition.province.cells()), 18),
        Total("Ganga tiles", sum(tile.count for tile in edition.river.ganga_tiles), 8),
        *(Total(f"{colour} yield tiles", edition.yield_tiles.count(colour), count) for colour, count in yield_tiles),
    ]


def caveat(edition: Components) -> str:
    """It goes once the file says that every part is real, and has the rulebook's totals."""
    sentences, parts = [], [part.replace("_", " ") for part in _stand_ins(edition)]
    if _entries(edition) == _entries(_built_in()):
        sentences.append(STAND_IN)
    elif parts:
        sentences.append(
            f"The components are still partly the built-in stand-in, as far as the file says ({listed(parts)}), so "
            "these results do not describe the published game."
        )
    if odd := [str(total) for total in totals(edition) if total.found != total.printed]:
        sentences.append(f"The components have {'; '.join(odd)}.")
    return " ".join(sentences)


def proof(edition: Components) -> Proof:
    boards = [(*board.model_dump().values(), _spaces(board)) for board in edition.boards]
    boards_columns = [*(name.replace("_", " ").capitalize() for name in Board.model_fields), "Spaces in all"]
    yield_tiles = [(tile.colour, spelt(tile.reward), tile.count) for tile in edition.yield_tiles.faces]
    ganga_tiles = [(spelt(tile.reward), tile.count) for tile in edition.river.ganga_tiles]
    return Proof(
        totals(edition),
        _stand_ins(edition),
        f"Once a part is as your box has it, name it at the top of the file: real = {list(PARTS)}".replace("'", '"'),
        {
            "Tiles, by stack": _tiles(edition),
            "The river": _river(edition),
            "The province": _province(edition, is_navaratnas=False),
            "The province's other side": _province(edition, is_navaratnas=True),
        },
        [
            Aid("Worker spaces", boards_columns, boards),
            Aid("Yield tiles", ("Colour", "Gives", "Count"), yield_tiles),
            Aid("Ganga tiles", ("Gives", "Count"), ganga_tiles),
        ],
    )


def _tiles(edition: Components) -> str:
    stacks = [[tile for tile in edition.tiles.faces if tile.stack == stack] for stack in range(s.COLOURS * s.BACKS)]
    parts, step = [], TILE + 18
    for stack, faces in enumerate(stacks):
        y = TILE / 2 + stack * step
        parts.append(write(f"{s.COLOUR_NAMES[stack // s.BACKS]} {s.BACK_NAMES[stack % s.BACKS]}: {len(faces)}", 0, y))
        for place, tile in enumerate(faces):
            face = pieces.tile(tile.model_dump(), ROADS[tile.shape])
            parts.append(at(130 + place * step, y, face, centre(tile.id, 0, TILE / 2 + 6, 10)))
    return picture("Tiles", [at(0, 0, *parts, scale=1.4)], 140 + 107 * max(map(len, stacks)), 107 * len(stacks))


def _river(edition: Components) -> str:
    parts = []
    for place, space in enumerate(edition.river.spaces):
        water = [tag("rect", width=RIVER_STEP - 6, height=58, rx=6, fill=pieces.WATER), write(space.id, 5, 15, 13)]
        water += [at(RIVER_STEP / 2, 20, pieces.reward(space.reward)), centre(space.reward, RIVER_STEP / 2 - 3, 46, 10)]
        if place == edition.river.bridge_after:
            water.append(at(0, 0, tag("rect", x=-7, y=-2, width=8, height=62, fill=pieces.ROAD), tooltip="The bridge"))
        parts.append(at(8 + place % RIVER_ROW * RIVER_STEP, 4 + place // RIVER_ROW * 66, *water))
    return picture("The river", parts, RIVER_ROW * RIVER_STEP + 8, -(-len(edition.river.spaces) // RIVER_ROW) * 66 + 4)


def _province(edition: Components, *, is_navaratnas: bool) -> str:
    layout = edition.province
    parts = [at(column * TILE, row * TILE, pieces.square()) for row, column in layout.cells()]
    home = pieces.residence("".join(layout.residence_roads))
    parts += [at(column * TILE, row * TILE, home) for row, column in layout.cells("R")]
    for edge in layout.yields:
        (down, right), reward = STEPS[edge.side], edge.navaratnas_reward if is_navaratnas else edge.reward
        slot = pieces.box(24, fill=pieces.SLOTS[edge.slot], stroke=pieces.FAINT) if is_navaratnas else ""
        x, y, reach = edge.column * TILE, edge.row * TILE, TILE / 2 + 13
        parts.append(at(x + right * reach, y + down * reach, slot, pieces.reward(reward, upright=right != 0)))
        parts.append(centre(edge.id, x + right * 17, y + down * 21, 8, fill=pieces.FAINT))
    width, height = (round(1.5 * TILE * (size + 1)) for size in (max(map(len, layout.rows)), len(layout.rows)))
    return picture("The province", [at(1.5 * TILE, 1.5 * TILE, *parts, scale=1.5)], width, height)
