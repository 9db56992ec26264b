"""Who sat where, how often, and in how many different games: what decides which comparisons a table can support."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from scipy import special

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.matching import Seating

MANY_GAMES = 100  # distinct ones in a seating, beyond which they are not counted
_UNEVEN = 0.02  # how much more often some pairs of agents may meet than others


class SeatCounts:
    """How often each agent held each seat."""

    def __init__(self) -> None:
        self._counts: np.ndarray | None = None

    def add(self, chunk: Chunk) -> None:
        if "agent" in chunk.rows:
            (agents, names), seats = chunk.agents, chunk["seat"].astype(np.intp)
            counts = np.bincount(seats * len(names) + agents, minlength=chunk.players * len(names))
            self._counts = counts.reshape(chunk.players, -1) + (0 if self._counts is None else self._counts)

    @property
    def confounded(self) -> bool:
        return self._counts is not None and lopsided(self._counts)


def lopsided(counts: np.ndarray, alarm: float = 0.001) -> bool:
    """Whether some seats (rows) went to some agents (columns) more often than a fair draw would have it."""
    whole_games = np.ptp(counts.sum(axis=1)) == 0
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)].astype(float)
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    p = special.chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), ((counts - expected) ** 2 / expected).sum())
    return bool(p < alarm or (whole_games and not counts.all()))


class Seatings:
    """The whole games of one variant, by the agent in each seat."""

    def __init__(self) -> None:
        self.games: Counter[Seating] = Counter()
        self.wins: dict[Seating, np.ndarray] = {}  # by seat
        self.forfeits: Counter[str] = Counter()  # by their makers
        self._is_decided = False  # some game was no draw
        self._finished: Counter[Seating] = Counter()
        self._courses: dict[Seating, set[int]] = defaultdict(set)
        self._by_moves = True  # or else games are told apart only by their length and scores

    def add(self, chunk: Chunk) -> None:
        if not {"agent", "game_id"} <= set(chunk.rows.columns) or not len(grid := chunk.whole_games):
            return
        agents, names = chunk.agents
        if chunk.forfeited.any():
            self.forfeits.update(names[agent] for agent in agents[chunk.forfeited & (chunk["win"] == 0)])
        self._is_decided |= bool((chunk["win"] == 0).any())
        seated = agents[grid]
        kinds, examples = tables.number(*seated.T)
        seatings = [tuple(names[agent] for agent in seating) for seating in seated[examples].tolist()]
        wins = np.stack([np.bincount(kinds, share) for share in chunk["win"][grid].T], axis=1)
        for seating, games, won in zip(seatings, np.bincount(kinds).tolist(), wins, strict=True):
            self.games[seating] += games
            self.wins[seating] = self.wins.get(seating, 0) + won
        self._count_courses(chunk, grid, kinds, seatings)

    def _count_courses(self, chunk: Chunk, grid: np.ndarray, kinds: np.ndarray, seatings: list[Seating]) -> None:
        rows = chunk.rows
        self._by_moves &= "moves_id" in rows and not rows["moves_id"].hasnans
        marks = ["moves_id"] if self._by_moves else ["length", "score"]
        if not set(marks) <= set(rows.columns):
            return
        most, finished = MANY_GAMES if self._by_moves else 1, ~chunk.forfeited[grid[:, 0]]
        self._finished.update(dict(zip(seatings, np.bincount(kinds, finished).astype(int).tolist(), strict=True)))
        counted = finished & np.array([len(self._courses[seating]) <= most for seating in seatings])[kinds]
        if counted.any():
            figures = pd.DataFrame(np.hstack([chunk[name][grid[counted]] for name in marks]))
            courses = pd.DataFrame({"kind": kinds[counted], "id": pd.util.hash_pandas_object(figures, index=False)})
            for kind, course in courses.drop_duplicates().groupby("kind").head(most + 1).itertuples(index=False):
                self._courses[seatings[kind]].add(course)

    def _repeating(self) -> list[Seating]:
        """Without the moves, only a seating whose many games all look alike is taken to repeat."""
        most, times = (MANY_GAMES, 4) if self._by_moves else (1, 20)
        found = [s for s, ids in self._courses.items() if 0 < len(ids) <= min(most, self._finished[s] / times)]
        return found if self._by_moves or len(found) == len(self._courses) else []

    @property
    def repeats(self) -> str:
        if not (seatings := self._repeating()):
            return ""
        games, distinct = sum(self._finished[s] for s in seatings), sum(len(self._courses[s]) for s in seatings)
        where = ""
        if len(seatings) < len(self.games):
            where = f" of {' | '.join(seatings[0])}{' and others' if len(seatings) > 1 else ''}"
        return (
            f"The games repeat: the {games:,} games{where} hold only {distinct:,} distinct ones. The "
            "figures describe those few, and more games add nothing; let the bots use their seeds to vary their play."
        )

    @property
    def deterministic(self) -> bool:
        """Whether most games are the one game of their seating, over and over."""
        alike = sum(self._finished[s] for s in self._repeating() if len(self._courses[s]) == 1)
        return 2 * alike >= max(1, self._finished.total())

    @property
    def all_drawn(self) -> bool:
        return bool(self.games) and not self._is_decided

    def _company(self) -> tuple[list[str], np.ndarray]:
        """The agents, and how often each (first axis) held each seat (last) with each (second) at its table."""
        names = list(dict.fromkeys(name for seating in self.games for name in seating))
        holds = np.array(list(self.games))[:, None, :] == np.array(names)[None, :, None]  # (seatings, agents, seats)
        company = holds.sum(axis=2) * np.array(list(self.games.values()), float)[:, None]
        return names, np.tensordot(holds, company, (0, 0)).transpose(0, 2, 1)

    @property
    def unlike_seats(self) -> str:
        if len(self.games) == 0:
            return ""
        names, company = self._company()
        pairs = np.argwhere(np.triu(company.any(axis=2), 1))
        for a, b in pairs:
            counts = np.stack([company[a, b], company[b, a]], axis=1)
            if lopsided(counts, 0.001 / len(pairs)):
                return (
                    f"Seat and strength are confounded: {names[a]} and {names[b]} did not take turns in every seat, so "
                    "these figures cannot tell a good player from a good seat. Use round_robin or gauntlet."
                )
        return ""

    @property
    def unlike_opponents(self) -> str:
        if len(self.games) == 0:
            return ""
        names, company = self._company()
        if all(len(set(seating)) == len(names) for seating in self.games):
            return ""
        meetings = company.sum(axis=2)[~np.eye(len(names), dtype=bool)]
        if meetings.any() and np.ptp(meetings) <= _UNEVEN * meetings.mean():
            return ""
        return (
            "The agents faced different opponents, so their win rates do not compare with one another. Ratings and "
            "head-to-head results allow for that."
        )
