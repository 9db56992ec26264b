"""Worlds that fit what one seat knows, for a game that gives nothing but its information-state strings.

A world is a history that would have shown the seat the same strings and offered it the same choices. The true history
is read once, for the seat's `Memory`, and nothing here sees it again, so nothing that follows can depend on it.

A first world is built step by step, and mended where it cannot go on. A Metropolis chain then walks from it among the
worlds of that length, weighing each by the odds of its chance outcomes and as if other seats had moved at random.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import pyspiel

from durbar.engine.inputs import InputError

MAX_REPAIRS = 20_000  # for one turn
STUCK = 60  # repairs after which near misses are measured, which is slow
PATIENCE = 2500  # repairs with no gain, after which it takes a loss to get out of a dead end
CHANCE = pyspiel.PlayerId.CHANCE
_WORDS = re.compile(r"\w+|\S")

Look = Callable[[pyspiel.State, int], str]


class Choice(NamedTuple):
    legal: list[int]
    action: int | None  # None for the choice that is still to be made


Memory = list[str | Choice]  # each string that differed from the one before, and the seat's own choices, in order


class Step(NamedTuple):
    mover: int
    action: int
    is_hidden: bool  # whether another action might have looked the same
    odds: float


class World(NamedTuple):
    steps: list[Step]
    state: pyspiel.State
    explained: float  # how much of the memory, with a fraction for a deal that came near the next string


class NoWorldError(InputError):
    """The search for a first world gave up."""


def remember(state: pyspiel.State, seat: int, look: Look) -> Memory:
    again = state.get_game().new_initial_state()
    memory: Memory = [seen := look(again, seat)]
    for action in state.history():
        if again.current_player() == seat:
            memory.append(Choice(again.legal_actions(), action))
        again.apply_action(action)
        if (now := look(again, seat)) != seen:
            memory.append(seen := now)
    return [*memory, Choice(state.legal_actions(), None)]


class Worlds:
    """Its answers depend on the seed and the memory alone. It keeps the last world only to save building it again."""

    def __init__(self, game: pyspiel.Game, seat: int, look: Look, seed: int) -> None:
        self.game, self.seat, self.look, self.seed = game, seat, look, seed
        self._built: tuple[Memory, World] | None = None

    def sample(self, memory: Memory, rng: random.Random, skip: int = 100) -> Iterator[pyspiel.State]:
        """Worlds without end, with the seat to move, after `skip` steps of the chain at most. They may be changed."""
        world = self._first(memory)
        hidden = [index for index, step in enumerate(world.steps) if step.is_hidden]
        for _ in range(min(4 * len(hidden), 20 + len(hidden), skip)):
            world = self._walk(memory, world, hidden, rng)
        while True:
            world = self._walk(memory, world, hidden, rng) if hidden else world
            yield world.state.clone()

    def _first(self, memory: Memory) -> World:
        """Built from one of the seat's turns to the next, so that it is the same whether or not any were asked for."""
        known, world = self._built or ([], None)
        if world is None or known != memory[: len(known)]:
            known, world = [], World([], self.game.new_initial_state(), 0)
        for turn in range(len(known) + bool(known and len(known) < len(memory) - 1), len(memory)):
            if isinstance(choice := memory[turn], Choice):
                rng = random.Random(f"{self.seed} {turn}")
                world = self._mend([*memory[:turn], choice._replace(action=None)], world, rng)
        self._built = memory[:-1], world
        return world

    def _mend(self, memory: Memory, world: World, rng: random.Random) -> World:
        """Go on from `world`. Where nothing fits, choose some hidden steps anew, and keep what gets no less far."""
        world, tries, risen = self._play(memory, list(world.steps), rng), 0, 0
        while world.explained < len(memory):
            hidden = [index for index, step in enumerate(world.steps) if step.is_hidden]
            if not hidden or (tries := tries + 1) > MAX_REPAIRS:
                raise NoWorldError(f"found no deal that fits what seat {self.seat} has seen")
            loose = _loose(world.steps, hidden) if rng.random() < 0.7 else hidden
            redo = set(_some(loose or hidden, rng))
            wishes = [None if index in redo else step for index, step in enumerate(world.steps)]
            other = self._play(memory, wishes, rng, is_stuck=tries > STUCK)
            if other.explained >= world.explained or tries > risen + PATIENCE:
                world, risen = other, tries if other.explained != world.explained else risen
        return world

    def _play(
        self, memory: Memory, wishes: list[Step | None], rng: random.Random | None, is_stuck: bool = False
    ) -> World:
        """Follow `wishes` as far as they fit the memory, and fill in the rest.

        With no `rng` nothing is chosen: it stops where a hidden step does not fit, or where the wishes end.
        """
        state, steps, at = self.game.new_initial_state(), list[Step](), 1
        seen, kept = memory[0], {wish.action for wish in wishes if wish and wish.mover == CHANCE}
        if rng and rng.random() < 0.5:  # dice, unlike cards, may have to come up again
            kept = set()
        while not state.is_terminal():
            mover, expected = state.current_player(), memory[at]
            options = dict(state.chance_outcomes()) if mover == CHANCE else _uniform(state.legal_actions())
            wish = wishes[len(steps)] if len(steps) < len(wishes) else None
            if mover == self.seat:
                if not isinstance(expected, Choice) or expected.legal != list(options):
                    break
                if expected.action is None:
                    return World(steps, state, len(memory))
                options, at = {expected.action: 1.0}, at + 1
                wish = Step(mover, expected.action, False, 1.0)
            allowed = seen, memory[at]
            if wish and wish.mover == mover and wish.action in options:
                state.apply_action(wish.action)
                if (now := self.look(state, self.seat)) not in allowed:
                    state, wish = self._replay(steps), wish._replace(action=-1)
            if not (wish and wish.mover == mover and wish.action in options):
                if rng is None and (wish is None or wish.mover != mover or (wish.is_hidden and len(options) > 1)):
                    break
                fits = self._fitting(state, _in_order(options, kept if mover == CHANCE else set(), rng), allowed)
                if (first := next(fits, None)) is None:
                    is_deal = (
                        is_stuck and mover == CHANCE and len(steps) > 1 and steps[-1].is_hidden and steps[-2].is_hidden
                    )
                    return World(steps, state, at + (self._nearness(state, memory[at]) if is_deal else 0))
                action, state, now = first
                wish = Step(mover, action, now == seen or len(options) == 1 or next(fits, None) is not None, 0)
            steps.append(Step(mover, wish.action, wish.is_hidden and mover != self.seat, options[wish.action]))
            if now != seen:
                seen, at = now, at + 1
        return World(steps, state, at)

    def _fitting(
        self, state: pyspiel.State, actions: list[int], allowed: tuple[object, ...]
    ) -> Iterator[tuple[int, pyspiel.State, str]]:
        for action in actions:
            if (seen := self.look(child := state.child(action), self.seat)) in allowed:
                yield action, child, seen

    def _nearness(self, state: pyspiel.State, expected: object) -> float:
        """A hand that is shown only once the deal is over could not be hit upon, but it can be worked towards."""
        wanted = _WORDS.findall(str(expected))
        matcher, pairs = SequenceMatcher(b=wanted, autojunk=False), Counter(pairwise(str(expected)))

        def nearness(text: str) -> float:
            matcher.set_seq1(_WORDS.findall(text))
            words = sum(block.size for block in matcher.get_matching_blocks())
            return (words + (Counter(pairwise(text)) & pairs).total() / (pairs.total() + 1)) / (len(wanted) + 1)

        return max(map(nearness, {self.look(state.child(action), self.seat) for action in state.legal_actions()}))

    def _replay(self, steps: list[Step]) -> pyspiel.State:
        """Cheaper than a clone before every step, since few steps have to be taken back."""
        state = self.game.new_initial_state()
        for step in steps:
            state.apply_action(step.action)
        return state

    def _walk(self, memory: Memory, world: World, hidden: list[int], rng: random.Random) -> World:
        """One step of the chain. Each kind of proposal is as likely as its reverse."""
        wishes, index, kind = list(world.steps), rng.choice(hidden), rng.random()
        alike = [other for other in hidden if wishes[other].mover == wishes[index].mover]
        if kind < 0.4 or len(alike) < 2:  # another outcome, such as a card that was not dealt
            others = set(self._replay(world.steps[:index]).legal_actions()) - {wishes[index].action}
            changes = {index: rng.choice(sorted(others))} if others else {}
        else:  # the same outcomes in another order
            places = _some(_loose(world.steps, alike), rng, 2) if kind < 0.85 else rng.sample(alike, 2)
            changes = {place: wishes[places[turn - 1]].action for turn, place in enumerate(places)}
        if all(wishes[place].action == action for place, action in changes.items()):
            return world
        other = self._play(
            memory, [step._replace(action=changes.get(i, step.action)) for i, step in enumerate(wishes)], None
        )
        if other.explained < len(memory) or len(other.steps) != len(world.steps):
            return world
        gain = sum(math.log(new.odds / old.odds) for new, old in zip(other.steps, world.steps, strict=True))
        return other if rng.random() < math.exp(min(gain, 0)) else world


def _loose(steps: list[Step], hidden: list[int]) -> list[int]:
    """A card is usually played by the number that it was dealt by, so leave such deals be. This only saves time."""
    played = {step.action for step in steps if step.mover != CHANCE}
    return [index for index in hidden if steps[index].mover != CHANCE or steps[index].action not in played]


def _some(places: list[int], rng: random.Random, least: int = 1) -> list[int]:
    """From `least` to all of them, in any order, with each order of magnitude as likely."""
    return rng.sample(places, min(len(places), max(least, int((2 * len(places) + 1) ** rng.random()))))


def _uniform(actions: list[int]) -> dict[int, float]:
    return dict.fromkeys(actions, 1 / max(len(actions), 1))


def _in_order(options: dict[int, float], kept: set[int], rng: random.Random | None) -> list[int]:
    """Drawn by their odds. What other steps have dealt comes last, since a deck may hold only one of it."""
    actions = [action for action, odds in options.items() if odds > 0]
    if rng is None:
        return actions
    return sorted(actions, key=lambda action: (action in kept, rng.expovariate(options[action])))
