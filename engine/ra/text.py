"""Ra in words: action strings, the position as plain data, and the position as text."""

from collections.abc import Iterable
from typing import Any

from durbar.engine.ra.state import (
    AUCTION,
    AUCTIONS,
    BID,
    CIVILIZATIONS,
    DEAL,
    DEALING,
    DISCARD,
    DISCARDING,
    DONE,
    EPOCHS,
    MAX_SUN,
    OVER,
    PHASES,
    TAKE,
    TILES,
    Rules,
    State,
)


def suns_in(mask: int) -> list[int]:
    return [sun for sun in range(1, MAX_SUN + 1) if mask >> sun & 1]


def sun_set_string(mask: int) -> str:
    return ",".join(map(str, suns_in(mask)))


def action_string(action: int) -> str:
    if action <= DONE:
        return ("draw", "invoke", "pass", "done")[action]
    if action < DISCARD + CIVILIZATIONS:
        return f"god {TILES[action - TAKE]}"
    return f"discard {TILES[action - DISCARD]}" if action <= BID else f"bid {action - BID}"


def outcome_string(rules: Rules, outcome: int) -> str:
    if outcome < DEAL:
        return f"tile {TILES[outcome]}"
    deal = rules.deals[outcome - DEAL]
    return "deal " + " ".join(sun_set_string(rules.sun_sets[deal[seat]]) for seat in range(rules.players))


def _by_kind(counts: Iterable[int]) -> dict[str, int]:
    return {tile: count for tile, count in zip(TILES, counts, strict=False) if count}


def view(state: State, rules: Rules) -> dict[str, Any]:
    under_way = state.phase not in (DEALING, OVER)
    auction = {
        "kind": AUCTIONS[state.auction],
        "ra_player": state.turn,
        "high_bid": state.high_bid or None,
        "high_bidder": state.high_bidder if state.high_bid else None,
    }
    return {
        "epoch": state.epoch,
        "phase": PHASES[state.phase],
        "turn": state.turn if under_way else None,
        "deciding": state.seat if under_way else None,
        "ra_count": state.ra_count,
        "ra_limit": rules.ra_limit,
        "center_sun": state.center_sun,
        "auction": auction if state.phase == AUCTION else None,
        "discards": state.discards,
        "lot": _by_kind(state.lot),
        "bag": _by_kind(state.bag),
        "seats": [
            {
                "score": player.score,
                "tiles": _by_kind(player.tiles),
                "suns_up": suns_in(player.suns_up),
                "suns_down": suns_in(player.suns_down),
            }
            for player in list(state.players)[: rules.players]
        ],
    }


def _listed(counts: Iterable[int]) -> str:
    return ", ".join(tile if count == 1 else f"{count} {tile}" for tile, count in _by_kind(counts).items()) or "nothing"


def headline(state: State) -> str:
    """What the table is waiting for."""
    seat = f"Seat {state.seat}"
    if state.phase == AUCTION:
        high_bid = f"seat {state.high_bidder} has bid {state.high_bid}" if state.high_bid else "no bid yet"
        return f"{seat} to bid in seat {state.turn}'s {AUCTIONS[state.auction].replace('_', '-')} auction; {high_bid}"
    if state.phase == DISCARDING:
        group = "civilization" if state.discard_group == CIVILIZATIONS else "monument"
        return f"{seat} to discard {state.discards} of their {group} tiles, in seat {state.turn}'s turn"
    return {
        "turn": f"{seat} to move",
        "gods": f"{seat} may spend another god",
        "draw": f"{seat} draws a tile",
        "deal": "The suns are being dealt",
        "over": "The game is over",
    }[PHASES[state.phase]]


def describe(state: State, rules: Rules) -> str:
    lines = [
        f"Epoch {state.epoch} of {EPOCHS}, Ra {state.ra_count} of {rules.ra_limit}, center sun {state.center_sun}",
        f"Track ({state.lot_size} of {rules.track_size}): {_listed(state.lot)}",
    ]
    for seat, player in enumerate(list(state.players)[: rules.players]):
        suns = " ".join([*map(str, suns_in(player.suns_up)), *(f"({sun})" for sun in suns_in(player.suns_down))])
        lines.append(f"Seat {seat}: {player.score:3} points  suns {suns:<16} holds {_listed(player.tiles)}")
    return "\n".join([*lines, f"Bag: {_listed(state.bag)}", headline(state)])
