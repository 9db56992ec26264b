"""What each agent's moves cost. Reading a clock takes longer than a quick move does, so those are timed in a sample."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median
from time import perf_counter, process_time
from typing import Any

READING_SECONDS = 5e-6  # about what it costs to time one action
SHARE = 0.005  # of all the time, that may go on that
CALIBRATIONS = 9  # readings of the clock with nothing between
TRIES = 20  # games in which to wait for an agent to have a choice


@dataclass
class Time:
    """Totals over the moves that were timed. A forced move is none."""

    moves: int = 0
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0

    def __add__(self, other: "Time") -> "Time":
        return Time(
            self.moves + other.moves, self.cpu_seconds + other.cpu_seconds, self.wall_seconds + other.wall_seconds
        )


Times = dict[int, Time]  # by the agent's index


def add_times(totals: Times, more: Times) -> None:
    for agent, time in more.items():
        totals[agent] = totals.get(agent, Time()) + time


class Stopwatch:
    """It times whole games: each agent's first, and then as many as its share of the time allows."""

    def __init__(self, agents: int) -> None:
        self.untimed = set(range(agents))
        self._times: Times = {}
        self._loaded: set[int] = set()
        self._tries = Counter[int]()
        self._asked = 0.0
        self._next = 0.0  # the moment from which another game may be timed

    def is_due(self, seating: Sequence[int]) -> bool:
        """Asked as a game begins."""
        self._asked = perf_counter()
        return self._asked >= self._next or not self.untimed.isdisjoint(seating)

    def charge(self, seating: Sequence[int], actions: int) -> None:
        """For a game that has just been timed."""
        self.untimed -= {agent for agent in seating if agent in self._times or self._tries[agent] >= TRIES}
        self._tries.update(seating)
        self._next = max(self._next, self._asked) + actions * READING_SECONDS / SHARE

    def add(self, agent: int, time: Time) -> None:
        self._times[agent] = self._times.get(agent, Time()) + time

    def call(self, agent: int, code: Callable[[], Any], moves: int = 1, bot: object = None) -> Any:
        """Time Python code. An agent's first move is left out, since it may load or compile something.

        A `bot` that works in another process may keep a total of that in its `cpu_seconds`.
        """
        result, cpu, wall = _measure(code, bot)
        idle_cpu, idle_wall = _cost_of_measuring()
        time = Time(moves, cpu - idle_cpu, wall - idle_wall)
        if agent in self._loaded:
            self.add(agent, time)
        elif moves:
            self._loaded.add(agent)
        return result

    def take(self) -> Times:
        """What has been timed since the last call."""
        times, self._times = self._times, {}
        return times


def _measure(code: Callable[[], Any], bot: object) -> tuple[Any, float, float]:
    cpu, wall = _elsewhere(bot) + process_time(), perf_counter()
    result = code()
    wall = perf_counter() - wall
    return result, process_time() + _elsewhere(bot) - cpu, wall


@cache
def _cost_of_measuring() -> tuple[float, float]:
    _, cpu, wall = zip(*(_measure(lambda: None, None) for _ in range(CALIBRATIONS)), strict=True)
    return median(cpu), median(wall)


def _elsewhere(bot: object) -> float:
    seconds = getattr(bot, "cpu_seconds", 0.0)
    return seconds if isinstance(seconds, float) and math.isfinite(seconds) else 0.0
