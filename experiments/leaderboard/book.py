"""A league's record of its entries and matches, and the quick ratings from which opponents are chosen."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.experiments.leaderboard.entries import Entry
from durbar.experiments.storage.files import DamageError
from durbar.experiments.storage.manifest import Entrant
from durbar.experiments.storage.records import read_json

BOOK, MATCHES = "entries.json", "matches"
FORMAT_VERSION = 1
SPREAD, NEAREST = 4, 3  # opponents in an entry's first match, and in each later one
SHARES = 0.25, 0.5, 1  # of its games, that it has played by the end of each match


@dataclass
class Match:
    """A gauntlet run: the first of `names` in one seat, against a table of each of the others."""

    number: int
    names: list[str]
    games: int
    leads: dict[str, tuple[int, float, float]] = field(default_factory=dict)  # games, lead and weight, once it is over
    times: dict[str, tuple[int, float]] = field(default_factory=dict)  # moves timed, and their CPU seconds

    @property
    def folder(self) -> str:
        return f"{MATCHES}/{self.number:06}"

    def conclude(self, rows: pd.DataFrame, times: pd.DataFrame) -> None:
        """A lead is in the log odds of winning, or in returns, and its weight is about the inverse of its variance."""
        for opponent in self.names[1:]:
            met = rows[rows["game_id"].isin(rows["game_id"][rows["agent"] == opponent])]
            own, rivals = met[met["agent"] != opponent], met[met["agent"] == opponent]
            if rows["objective"].iloc[0] == "returns":
                self.leads[opponent] = len(own), float(own["score"].mean() - rivals["score"].mean()), len(own)
            else:
                won, lost = float(own["win"].sum()) + 0.5, float(rivals["win"].sum()) + 0.5
                self.leads[opponent] = len(own), math.log(won / lost * len(rivals) / len(own)), won * lost / len(own)
        timed = times[["agent", "moves_timed", "cpu_seconds"]].to_numpy()
        self.times = {agent: (moves, moves * seconds) for agent, moves, seconds in timed}


@dataclass
class Book:
    game: str  # as it was typed
    seed: int
    games: int  # for each newcomer, unless told otherwise
    entries: list[Entry] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Book | None":
        try:
            stored = read_json(folder / BOOK, FORMAT_VERSION)
        except DamageError as error:
            raise DamageError(error.path, error.state, "restore it, or use another folder") from None
        if stored is None:
            return None
        entries = [Entry(**one | {"entrant": Entrant(**one["entrant"])}) for one in stored["entries"]]
        return cls(stored["game"], stored["seed"], stored["games"], entries, [Match(**m) for m in stored["matches"]])

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def finished(self) -> list[Match]:
        return [match for match in self.matches if match.leads]

    def entry(self, name: str) -> Entry:
        return next(entry for entry in self.entries if entry.name == name)

    def games_of(self, name: str) -> int:
        pairs = ((match.names[0], other, lead[0]) for match in self.finished for other, lead in match.leads.items())
        return sum(games for one, other, games in pairs if name in (one, other))

    def seconds_for_a_move(self, name: str) -> float:
        timed = [match.times[name] for match in self.finished if name in match.times]
        return sum(seconds for _, seconds in timed) / sum(moves for moves, _ in timed) if timed else math.nan

    def quick_ratings(self) -> dict[str, float]:
        """The weighted least-squares fit to the leads."""
        places = {entry.name: place for place, entry in enumerate(self.entries)}
        curvature, pulls = 1e-6 * np.eye(len(places)), np.zeros(len(places))
        for match in self.finished:
            for opponent, (_, lead, weight) in match.leads.items():
                pair, signs = [places[match.names[0]], places[opponent]], np.array([1, -1])
                curvature[np.ix_(pair, pair)] += weight * np.outer(signs, signs)
                pulls[pair] += weight * lead * signs
        return dict(zip(places, np.linalg.solve(curvature, pulls).round(9).tolist(), strict=True))

    def candidates(self, entry: Entry) -> tuple[list[Entry], int]:
        """Its opponents, the most telling first, and how many it should meet.

        A newcomer meets some from all parts of the table, and after that those nearest to it.
        """
        ratings = self.quick_ratings()
        others = [other for other in self.entries if other.is_placed and other is not entry]
        if self.games_of(entry.name):
            return sorted(others, key=lambda other: abs(ratings[other.name] - ratings[entry.name])), NEAREST
        others.sort(key=lambda other: ratings[other.name])
        spread = dict.fromkeys(int(share * len(others)) for share in (0.625, 0.375, 0.875, 0.125) if others)
        return [others[place] for place in {**spread, **dict.fromkeys(range(len(others)))}], SPREAD

    def games_for_next_match(self, entry: Entry, has_a_choice: bool) -> int:
        played = self.games_of(entry.name)
        ends = (math.ceil(share * entry.wanted) for share in (SHARES if has_a_choice else [1]))
        return next((end - played for end in ends if end > played), 0)
