"""What came of an action in Rajas, and why, in a player's words."""

from collections.abc import Iterator

from durbar.engine import events
from durbar.engine.compiled import address_of
from durbar.engine.events import listed
from durbar.engine.rajas import chance, dice, rules, scoring
from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components
from durbar.engine.rajas.rewards import reward_string
from durbar.engine.rajas.state import Rules, State
from durbar.engine.rajas.words import described, edge_name, spelt

Event = events.Event[State]
GAINED_FROM = "buildings", "new markets", "yields", "the market place", "the palace", "the river", "bonuses", "fees"


def mover(state: State, names: list[str]) -> str:
    """The first hands are rolled before it is known whose they are."""
    if state.phase == s.ROLLING:
        return f"{names[state.seat]} rolls" if state.round else f"Hand {state.seat} rolls"
    return names[state.seat] if state.phase < s.ROLLING else "Chance"


class Story:
    def __init__(self, packed: Rules, components: Components, names: list[str]) -> None:
        self.rules, self.components, self.names = packed, components, names

    def tell(self, before: State, action: int, after: State) -> list[str]:
        tellers = {
            chance.seat_hands: self.first_hands,
            chance.lay_river_tile: self.river_tile,
            dice.pay_die: self.turned_die,
            dice.take_dice: self.dice_taken,
            dice.roll_next: self.dice_forgone,
            scoring.gain: self.gain,
            scoring.pass_spaces: self.bonuses,
            scoring.gain_worker: self.worker,
            scoring.sail: self.voyage,
            rules.use_space: self.great_mogul,
            rules.build: self.building,
            rules.begin_part: self.karma,
            rules.choose_reward: self.choice,
            rules.end_turn: self.end_of_turn,
            rules.start_round: self.start_of_round,
        }
        told = events.sentences(before, lambda state: rules.apply.uncompiled(state, self.rules, action), tellers)
        return [*told, *self.ending(after)]

    def name(self, event: Event) -> str:
        return self.names[event.before.seat]

    def reward(self, number: int) -> str:
        return spelt(reward_string(self.rules.rewards[number]))

    def first_hands(self, event: Event) -> Iterator[str]:
        for name, player in zip(self.names, event.after.players, strict=False):
            faces = (list(counts).index(1) for counts in player.hand.dice)
            yield f"{name} starts with {listed(map('{} {}'.format, s.COLOUR_NAMES, faces))}."

    def river_tile(self, event: Event) -> Iterator[str]:
        yield f"It covers river space {event.before.river_laid}."

    def turned_die(self, event: Event) -> Iterator[str]:
        if event.given["flipped"]:
            yield f"{self.name(event)} spends 1 karma (to turn the die)."

    def dice_taken(self, event: Event) -> Iterator[str]:
        counts = zip(s.COLOUR_NAMES, event.before.unrolled, event.after.unrolled, strict=True)
        if taken := [spelt(f"dice_{colour} {now - then}") for colour, then, now in counts if now > then]:
            yield f"{self.name(event)} takes {listed(taken)}."

    def dice_forgone(self, event: Event) -> Iterator[str]:
        """RG-17, RG-18."""
        if owed := sum(event.before.dice_owed):
            cause = "the supply has none" if dice.room_for_dice(event.before, self.rules) else "its hand is full"
            if event.is_within(rules.choose_reward) and dice.room_for_dice(event.before, self.rules):
                cause = "it stops there"
            yield f"{self.name(event)} goes without {owed} {'die' if owed == 1 else 'dice'}, as {cause}."

    def gain(self, event: Event) -> Iterator[str]:
        source = GAINED_FROM[event.given["source"]]
        if event.given["money"] < 0:
            yield f"{self.name(event)} pays {-event.given['money']} money ({source})."
        elif gains := [f"{event.given[kind]} {kind}" for kind in ("fame", "money") if event.given[kind]]:
            yield f"{self.name(event)} gains {listed(gains)} ({source})."

    def track(self, event: Event) -> str:
        return "fame" if address_of(event.given["track"]) == address_of(self.rules.fame_track) else "money"

    def bonuses(self, event: Event) -> Iterator[str]:
        """RG-45, RG-46."""
        track = event.given["track"]
        for bonus in range(track.bonus_count):
            if event.given["before"] < (space := track.spaces[bonus]) <= event.given["after"]:
                reward = self.reward(track.bonuses[bonus])
                yield f"{self.name(event)} reaches {space} {self.track(event)}, whose bonus is {reward}."

    def worker(self, event: Event) -> Iterator[str]:
        """RG-44."""
        seat, within = event.before.seat, event.within
        cause = f"the {self.track(within)} track" if within and within.rule is scoring.pass_spaces else "the bridge"
        if event.after.players[seat].workers > event.before.players[seat].workers:
            yield f"{self.name(event)} gains 1 worker ({cause})."
        else:
            yield f"{self.name(event)} has all the workers that it may have, so {cause} gives none."

    def voyage(self, event: Event) -> Iterator[str]:
        space = event.after.players[event.before.seat].boat
        yield f"{self.name(event)} sails to space {space}, which gives {self.reward(event.after.river[space])}."

    def great_mogul(self, event: Event) -> Iterator[str]:
        if event.given["space"] == s.GREAT_MOGUL:
            yield f"{self.name(event)} will start the next round."

    def building(self, event: Event) -> Iterator[str]:
        before, seat = event.before, event.before.seat
        tile = described(self.components.tiles.faces[before.tile - 1])
        cell = "cell {},{}".format(*divmod(before.cell, s.WIDTH))
        yield f"{self.name(event)} builds {tile} {'over the tile on' if before.covering else 'on'} {cell}."
        reached = event.after.players[seat].province.reached & ~before.players[seat].province.reached
        for slot, edge in enumerate(self.components.province.yields):
            if reached >> slot & 1:
                reward = self.reward(scoring.yield_reward(before, self.rules, seat, slot))
                yield f"Its road reaches the yield {edge_name(edge)}: {reward}."

    def karma(self, event: Event) -> Iterator[str]:
        """RG-19."""
        reward, seat = event.given["reward"], event.before.seat
        if event.given["part"] != s.AT_ONCE_PART:
            return
        if gained := event.after.players[seat].hand.karma - event.before.players[seat].hand.karma:
            yield f"{self.name(event)} gains {gained} karma ({GAINED_FROM[reward.source]})."
        if gained < reward.karma:
            yield f"{self.name(event)} goes without {reward.karma - gained} karma, as {s.MAX_KARMA} is the most."

    def choice(self, event: Event) -> Iterator[str]:
        if event.given["phase"] == s.UPGRADING:
            kind = event.given["action"] - s.UPGRADE
            level = event.after.players[event.before.seat].levels[kind]
            yield f"{self.name(event)} raises its {s.BUILDING_NAMES[kind]}s to {level} fame."

    def end_of_turn(self, event: Event) -> Iterator[str]:
        if event.after.finishers > event.before.finishers:
            yield f"The markers of {self.name(event)} meet, so the game ends with this stage."

    def start_of_round(self, event: Event) -> Iterator[str]:
        yield f"Round {event.after.round} begins with {self.names[event.after.start_player]}."

    def ending(self, state: State) -> Iterator[str]:
        """RG-50 to RG-52."""
        if state.phase != s.OVER:
            return
        if not state.finishers:
            yield f"Nobody's markers have met, but round {state.round} is the limit. The highest margin wins."
        players = dict(zip(self.names, state.players, strict=False))
        margins = {name: scoring.margin(player, self.rules) for name, player in players.items()}
        yield f"The margins are {listed(f'{margin} for {name}' for name, margin in margins.items())}."
        level = [name for name, margin in margins.items() if margin == max(margins.values())]
        if len(level) > 1 and state.finishers:
            first = min(level, key=lambda name: players[name].met)
            yield f"{listed(level)} are level. {first} wins the tie, as its markers met first."
        elif len(level) > 1:
            yield f"{listed(level)} are level, and share the win."
