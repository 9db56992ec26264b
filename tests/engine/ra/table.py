"""Setting up positions of Ra by hand."""

from durbar.engine.adapter.position import Position
from durbar.engine.ra.game import Ra
from durbar.engine.ra.state import DEAL, TILES


def mask(suns):
    return sum(1 << sun for sun in suns)


def counts(tiles):
    """From `{"art": 2}` or `"art art"`."""
    if isinstance(tiles, str):
        tiles = {tile: tiles.split().count(tile) for tile in tiles.split()}
    assert set(tiles) <= set(TILES)
    return [tiles.get(tile, 0) for tile in TILES[:-1]]


def table(players, *, turn=0, lot="", tiles=(), up=(), down=(), scores=(), **fields):
    """A position at the start of a turn. Lists go by seat, and what they leave out stays as dealt in set order."""
    position = Position(Ra({"players": players}))
    position.apply(DEAL)
    state = position.state
    state.seat = state.turn = turn
    state.lot = counts(lot)
    state.lot_size = sum(state.lot)
    for name, value in fields.items():
        setattr(state, name, value)
    for field, values in [
        ("tiles", map(counts, tiles)),
        ("suns_up", map(mask, up)),
        ("suns_down", map(mask, down)),
        ("score", scores),
    ]:
        for player, value in zip(state.players, values, strict=False):
            setattr(player, field, value)
    for player in state.players:
        player.sun_total = sum(sun for sun in range(21) if (player.suns_up | player.suns_down) >> sun & 1)
    state.active = mask(seat for seat in range(players) if state.players[seat].suns_up)
    return Position(position.ruleset, state)


def view(position):
    return position.ruleset.view(position.state)


def seats(position, key):
    return [seat[key] for seat in view(position)["seats"]]


def legal(position):
    return [position.string(action) for action in position.choices()]


def score(position):
    """End the epoch with its last Ra tile, and give the scores."""
    position.state.ra_count = position.ruleset.rules.ra_limit - 1
    position.play("draw", "tile ra")
    return seats(position, "score")
