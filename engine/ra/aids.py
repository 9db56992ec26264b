"""Ra's player aids, and what each move would do."""

from collections.abc import Iterable

from durbar.engine.aids import Aid
from durbar.engine.ra import state as s
from durbar.engine.ra.scoring import score_epoch
from durbar.engine.ra.state import Rules, State
from durbar.engine.ra.story import SCORED_FOR, spelt


def aids(state: State, rules: Rules, names: list[str]) -> list[Aid]:
    bag = [(s.TILES[tile].replace("_", " "), state.bag[tile], rules.bag[tile]) for tile in range(s.KINDS)]
    return [_scoring(rules), _points(state, rules, names), Aid("Bag", ("Tile", "In the bag", "In the game"), bag)]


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


def _points(state: State, rules: Rules, names: list[str]) -> Aid:
    ended = State.from_buffer_copy(state)
    if state.phase != s.OVER:
        ended.epoch = s.EPOCHS
        score_epoch(ended, rules)

    def cell(had: int, would_have: int) -> str:
        return str(had) + f" ({would_have - had:+})" * (would_have != had)

    seats = list(zip(state.players, ended.players, strict=True))[: rules.players]
    rows = [
        [
            source.removeprefix("the ").capitalize(),
            *(cell(now.points[index], then.points[index]) for now, then in seats),
        ]
        for index, source in enumerate(SCORED_FOR)
    ]
    rows.append(["Score", *(cell(now.score, then.score) for now, then in seats)])
    return Aid("Points", ("From", *names), rows, "Scored so far and, in brackets, if the game ended now.")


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
