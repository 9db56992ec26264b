"""Rajas as a player says it: rewards, tiles, moves and questions, with none of the component file's codes."""

from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components, Tile, Yield
from durbar.engine.rajas.state import State
from durbar.engine.rajas.text import DIE_NAMES, STACK_NAMES, View, headline, yield_tile_names

SIDES = dict(zip(s.SIDE_NAMES, ("north", "east", "south", "west"), strict=True))


def spelt(reward: str) -> str:
    """A reward as the component file writes it."""
    items, _, per = reward.partition(" per ")
    said = ", ".join(_spelt(*item.partition(" ")[::2]) for item in items.split(", "))
    return f"{said} per {per.replace('_', ' ')}" if per else said


def _spelt(word: str, amount: str) -> str:
    if word.startswith("dice_"):
        dice = "die" if amount == "1" else "dice"
        colour = word.removeprefix("dice_")
        return f"{amount} {dice} of any colour" if colour == "any" else f"{amount} {colour} {dice}"
    phrases = {
        "upgrade": "an upgrade",
        "worker": "a worker",
        "boat_step": "a boat step",
        "boat_move": f"a sail of up to {amount} free spaces",
        "assorted": "the money of one market of each good",
        "one_kind": f"the money of up to {amount} markets of one good",
        "chamber": f"the effect of {amount.replace('_', ' ').title() or 'a chamber from 2 to 6'}",
    }
    return phrases.get(word, f"{amount} {word}".strip())


def described(tile: Tile) -> str:
    return f"a {tile.shape} with {' and '.join([*tile.buildings, *tile.markets]) or 'only roads'}"


def yield_tile(name: str) -> str:
    colour, _, reward = name.partition(" ")
    return f"{colour} ({spelt(reward)})"


def edge_name(edge: Yield) -> str:
    return f"{SIDES[edge.side]} of {edge.row},{edge.column}"


def label(state: State, components: Components, action: int) -> str:
    """Empty where the action's own string will do."""
    if state.phase == s.ROLLING:
        return DIE_NAMES[action]
    if state.phase == s.SEATING:
        return f"hand {action - s.FIRST_HAND} is the lowest, and goes to seat 0"
    if state.phase == s.COUNTING_RIVER:
        return f"a {action - s.COUNT} is rolled, to count along the river"
    if state.phase == s.LAYING_RIVER:
        return f"a river tile that gives {spelt(components.river.ganga_tiles[action - s.RIVER_TILE].reward)}"
    if state.phase == s.DRAWING:
        return f"yield tile, {yield_tile(yield_tile_names(components)[action - s.DRAWN])}"
    if state.phase == s.REVEALING:
        tile = components.tiles.faces[action - s.REVEALED - 1]
        return f"the {STACK_NAMES[state.stack]} stack shows {described(tile)}, for {tile.cost} pips"
    if action >= s.SLOT:
        return f"slot {edge_name(components.province.yields[action - s.SLOT])}"
    if action >= s.YIELD_TILE:
        return f"yield tile, {yield_tile(yield_tile_names(components)[action - s.YIELD_TILE])}"
    return ""


def prompt(state: State, components: Components, seen: View) -> str:
    """The text's headline, with words for its codes."""
    now, tile = seen["under_way"], components.tiles.faces[state.tile - 1]
    worded = {
        "space": now["space"] and now["space"].replace("_", " "),
        "bonus": now["bonus"] and spelt(now["bonus"]),
        "yield_tile": now["yield_tile"] and yield_tile(now["yield_tile"]),
    }
    return headline(seen | {"under_way": now | worded}, described(tile) if state.tile else "")
