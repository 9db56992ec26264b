"""What came of an action in Ra, and why, in a player's words."""

from collections.abc import Iterable, Iterator

from durbar.engine import events
from durbar.engine.events import listed
from durbar.engine.ra import rules, scoring
from durbar.engine.ra import state as s
from durbar.engine.ra.state import Rules, State
from durbar.engine.ra.text import suns_in

Event = events.Event[State]
SCORED_FOR: tuple[str, ...] = "gods", "gold", "pharaohs", "the river", "civilizations", "monuments", "suns"
SCORED_FOR += s.SOURCES[len(SCORED_FOR) :]  # those of a house rule
STRIKES = {
    s.FUNERAL: range(s.PHARAOH, s.NILE),
    s.DROUGHT: range(s.NILE, s.FLOOD + 1),
    s.WAR: range(s.CIVILIZATIONS, s.MONUMENTS),
    s.EARTHQUAKE: range(s.MONUMENTS, s.DISASTERS),
}


def spelt(counts: Iterable[int]) -> str:
    named = zip((tile.replace("_", " ") for tile in s.TILES), counts, strict=False)
    return ", ".join(f"{count} {tile}" if count > 1 else tile for tile, count in named if count > 0)


def _lost(before: State, after: State, seat: int, kinds: range = range(s.RA)) -> str:
    had, has = before.players[seat].tiles, after.players[seat].tiles
    return spelt(had[tile] - has[tile] if tile in kinds else 0 for tile in range(s.RA))


class Story:
    def __init__(self, packed: Rules, names: list[str]) -> None:
        self.rules, self.names = packed, names

    def tell(self, before: State, action: int, after: State) -> list[str]:
        tellers = {
            rules.deal: self.deal,
            rules.spend_god: self.god,
            rules.bid: self.no_bid,
            rules.win_lot: self.sale,
            rules.clear_track: self.cleared_track,
            rules.suffer_funerals_and_droughts: self.funerals_and_droughts,
            rules.ask_for_discards: self.war_or_earthquake,
            rules.end_epoch: self.end_of_epoch,
            scoring.score_epoch: self.scores,
            rules.start_epoch: self.start_of_epoch,
        }
        told = events.sentences(before, lambda state: rules.apply.uncompiled(state, self.rules, action), tellers)
        return [*told, *self.tie_break(after)]

    def deal(self, event: Event) -> Iterator[str]:
        for name, player in zip(self.names, event.after.players, strict=False):
            yield f"{name} gets suns {listed(suns_in(player.suns_up))}."

    def god(self, event: Event) -> Iterator[str]:
        yield f"{self.names[event.before.seat]} spends a god on {s.TILES[event.given['tile']].replace('_', ' ')}."

    def no_bid(self, event: Event) -> Iterator[str]:
        before = event.before
        if before.seat == before.turn and event.given["action"] == s.PASS and not before.high_bid:
            yield "Nobody bids." if before.auction == s.FULL_TRACK else "Nobody bids, and the lot stays."

    def sale(self, event: Event) -> Iterator[str]:
        before, after = event.before, event.after
        name, lot = self.names[before.high_bidder], spelt(before.lot) or "no tiles"
        yield f"{name} wins {lot} with sun {before.high_bid}, and takes sun {before.center_sun}."
        if after.active and after.active != before.active:
            yield f"{name} has no sun left, and sits out the epoch."

    def cleared_track(self, event: Event) -> Iterator[str]:
        if event.before.lot_size and not event.is_within(rules.win_lot):
            yield f"The lot is thrown away: {spelt(event.before.lot)}."

    def funerals_and_droughts(self, event: Event) -> Iterator[str]:
        yield from self.disaster(event, s.FUNERAL)
        yield from self.disaster(event, s.DROUGHT)

    def war_or_earthquake(self, event: Event) -> Iterator[str]:
        yield from self.disaster(event, event.given["disaster"])

    def disaster(self, event: Event, tile: int) -> Iterator[str]:
        before, after, seat = event.before, event.after, event.before.seat
        if not (count := before.players[seat].tiles[tile]):
            return
        cause = f"the {s.TILES[tile]}" if count == 1 else f"{count} {s.TILES[tile]}s"
        if after.discards:
            group = "civilization" if tile == s.WAR else "monument"
            yield f"{self.names[seat]} must give up {after.discards} {group} tiles to {cause}."
        else:
            yield f"{self.names[seat]} loses {_lost(before, after, seat, STRIKES[tile]) or 'nothing'} to {cause}."

    def end_of_epoch(self, event: Event) -> Iterator[str]:
        cause = "Its last Ra tile has been drawn" if event.before.active else "Nobody has a sun left"
        yield f"{cause}. Epoch {event.before.epoch} ends."

    def scores(self, event: Event) -> Iterator[str]:
        for name, old, new in zip(self.names, event.before.players, event.after.players, strict=False):
            gains = [now - then for then, now in zip(old.points, new.points, strict=True)]
            items = [f"{gain:+} for {source}" for gain, source in zip(gains, SCORED_FOR, strict=True) if gain]
            if floor := new.score - old.score - sum(gains):
                items.append(f"{floor:+} as no score falls below 0")
            yield f"{name} scores {', '.join(items) or 'nothing'}, and has {new.score}."

    def start_of_epoch(self, event: Event) -> Iterator[str]:
        if event.within is None or not event.is_within(rules.end_epoch):
            return
        for seat, name in enumerate(self.names):
            if lost := _lost(event.within.before, event.before, seat):
                yield f"{name} loses {lost} to the end of the epoch."
        first = self.names[event.after.seat]
        yield f"All suns turn face up. Epoch {event.after.epoch} begins with {first}, who has the highest."

    def tie_break(self, state: State) -> Iterator[str]:
        """RA-43."""
        if state.phase != s.OVER:
            return
        players = dict(zip(self.names, state.players, strict=False))
        best = max(player.score for player in players.values())
        suns = {name: max(suns_in(one.suns_up | one.suns_down)) for name, one in players.items() if one.score == best}
        if len(suns) > 1:
            winner = max(suns, key=suns.__getitem__)
            yield f"{listed(suns)} are level. The highest sun breaks the tie, and {winner} has it: {suns[winner]}."
