"""Users' bots, well and badly behaved."""

import os
import random
import time
from pathlib import Path


class Steady:
    """Plays at random by its seed, and checks that it hears of every action that it does not choose."""

    def __init__(self, game, seat, seed, pause=0.0):
        self.random, self.heard, self.pause = random.Random(seed), [], pause

    def inform_action(self, state, player, action):
        assert (state.history(), state.current_player()) == (self.heard, player)
        self.heard.append(action)

    def step(self, state):
        assert state.history() == self.heard and len(state.legal_actions()) > 1
        time.sleep(self.pause)
        self.heard.append(self.random.choice(state.legal_actions()))
        state.apply_action(state.legal_actions()[0])  # on its own copy
        return self.heard[-1]


class HoldAt20:
    """In pig, holds at 20 or on reaching 100."""

    def __init__(self, game, seat, seed):
        self.seat = seat

    def step(self, state):
        scores, turn = str(state).splitlines()[0].removeprefix("Scores: ").split(", Turn total: ")
        return int(int(turn) >= 20 or int(scores.split()[self.seat]) + int(turn) >= 100)


class Faulty(Steady):
    """Misbehaves on its first move in the games where its seed divides by `every`."""

    def __init__(self, game, seat, seed, how, every=7):
        super().__init__(game, seat, seed)
        self.how = how if seed % every == 0 else None

    def step(self, state):
        if self.how == "raise":
            raise KeyError("no plan")
        if self.how == "sleep":
            time.sleep(600)
        if self.how == "freeze":  # in C, holding the GIL
            sum(range(10**15))
        if self.how == "crash":
            os._exit(7)
        return {"illegal": 999, "nothing": None}[self.how] if self.how else super().step(state)


def killer(game, seat, seed, marker):
    """Kills its Ray worker, the first time that it is made after the test creates `marker`."""
    try:
        Path(marker).unlink()
    except FileNotFoundError:
        return Steady(game, seat, seed)
    os.kill(os.getppid(), 9)
    os._exit(0)


class Stubborn:
    """Always plays the legal action that is `place` of the way along the list."""

    def __init__(self, game, seat, seed, place):
        self.place = place

    def step(self, state):
        return state.legal_actions()[int(self.place * len(state.legal_actions()))]


def nap(seconds):
    """A task that says when it ran, and in which process."""
    started = time.time()
    time.sleep(seconds)
    return started, time.time(), os.getpid()
