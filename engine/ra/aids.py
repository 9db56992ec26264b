"""Ra's player aids, and what each move would do."""

from collections.abc import Iterable

from durbar.engine.aids import Aid
from durbar.engine.ra import state as s
from durbar.engine.ra.scoring import score_epoch
from durbar.engine.ra.state import Player, Rules, State
from durbar.engine.ra.story import SCORED_FOR, spelt


def aids(
    state: State, rules: Rules, start: State, head_starts: list[int], names: list[str], is_edited: bool
) -> list[Aid]:
    """`start` is the state from which play began. An edited copy of the game may give points that name no source."""
    bag = [(s.TILES[tile].replace("_", " "), state.bag[tile], rules.bag[tile]) for tile in range(s.KINDS)]
    return [
        _rules(rules),
        _scoring(rules),
        _points(state, rules, start, head_starts, names, is_edited),
        Aid("Bag", ("Tile", "In the bag", "In the game"), bag),
    ]


def _rules(rules: Rules) -> Aid:
    rows = [
        ("Aim", f"Win tiles at auction. They score after each of {s.EPOCHS} epochs, and the most points win"),
        ("Your turn", "Draw a tile, invoke Ra, or spend gods"),
        ("Draw", f"The tile joins the lot, which holds {rules.track_size}. A Ra tile starts an auction instead"),
        ("Invoke", "Auction the lot. If nobody else bids you must, unless the track is full: then the lot is lost"),
        ("Gods", "Each god that you spend takes one tile of the lot, other than a god"),
        (
            "Auction",
            "Once round, ending with the seat in turn. Each passes, or bids one face-up sun above the last bid",
        ),
        (
            "Winning it",
            "Take the lot, and swap your sun for the center sun, which stays face down until the next epoch",
        ),
        ("Disasters", "One that you win or take costs you two tiles at once"),
        ("No sun left", "You sit out the rest of the epoch"),
        ("Epoch", f"It ends at once with Ra tile {rules.ra_limit}, or when nobody has a face-up sun. The lot is lost"),
        ("Next epoch", "Gods, gold, floods and civilizations go. All suns turn face up, and the highest begins"),
    ]
    return Aid("Rules", ("Topic", "In short"), rows)


def _scoring(rules: Rules) -> Aid:
    def ladder(points: Iterable[int], least: int) -> str:
        return "; ".join(f"{count}: {value}" for count, value in enumerate(points) if count >= least)

    pay = rules.scoring
    rows = [
        ("God", f"{pay.god} each. Or spend one, as your turn, on any tile of the lot but a god", "each epoch", "no"),
        ("Gold", f"{pay.gold} each", "each epoch", "no"),
        ("Pharaoh", f"{pay.most_pharaohs} for the most, {pay.fewest_pharaohs} for the fewest", "each epoch", "yes"),
        ("Nile", f"{pay.nile} each, but only with a flood", "each epoch", "yes"),
        ("Flood", f"{pay.flood} each", "each epoch", "no"),
        ("Civilization", f"Kinds held, and points. {ladder(pay.civilization_kinds, 0)}", "each epoch", "no"),
        ("Monument", f"Kinds held, and points. {ladder(pay.monument_kinds, 1)}", "at the end", "yes"),
        ("", f"Copies of a kind, and points. {ladder(pay.monument_copies, 2)}", "at the end", ""),
        ("Suns", f"{pay.most_suns} for the highest total, {pay.fewest_suns} for the lowest", "at the end", "yes"),
    ]
    note = (
        "A disaster costs two tiles: a funeral pharaohs, a drought floods and then Niles, a war civilizations and an "
        "earthquake monuments. Nobody scores for pharaohs or suns if all are level. No score "
        "falls below 0. The highest sun breaks a tie for the win."
    )
    return Aid("Scoring", ("Tile", "Points", "Scores", "Kept"), rows, note)


def _points(state: State, rules: Rules, start: State, head_starts: list[int], names: list[str], is_edited: bool) -> Aid:
    ended = State.from_buffer_copy(state)
    if state.phase != s.OVER:
        ended.epoch = s.EPOCHS
        score_epoch(ended, rules)
    columns = []
    for seat, head_start in enumerate(head_starts):
        first = start.players[seat]
        so_far, at_the_end = (_account(one.players[seat], first, head_start) for one in (state, ended))
        columns.append(list(map(_cell, so_far, at_the_end)))
    labels = [
        "At the start" if start.phase == s.DEALING else "Before this position",
        "Head start",
        *(source.removeprefix("the ").capitalize() for source in SCORED_FOR),
        "Floor at 0, and house rules" if is_edited else "Floor at 0",
        "Score",
    ]
    rows = [list(row) for row in zip(labels, *columns, strict=True) if row[0] != "Head start" or any(head_starts)]
    note = "Scored so far and, in brackets, if the game ended now. The floor is what kept a score from falling below 0."
    return Aid("Points", ("From", *names), rows, note)


def _account(player: Player, first: Player, head_start: int) -> list[int]:
    """The parts of a score, and then the score."""
    gains = [now - then for then, now in zip(first.points, player.points, strict=True)]
    floor = player.score - first.score - sum(gains)
    return [first.score - head_start, head_start, *gains, floor, player.score]


def _cell(had: int, would_have: int) -> str:
    return str(had) if would_have == had else f"{had} ({would_have - had:+})"


def explain(state: State, rules: Rules, action: int) -> str:
    if action > s.BID:
        return f"for {spelt(state.lot) or 'no tiles'} and sun {state.center_sun}"
    if action == s.INVOKE:
        return "auction the lot; if nobody bids, " + (
            "you must buy it" if state.lot_size < rules.track_size else "it is lost"
        )
    if action > s.DONE:
        return "spend a god to take it" if state.phase != s.DISCARDING else ""
    return {s.DRAW: "a tile from the bag", s.DONE: "spend no more gods"}.get(action, "")
