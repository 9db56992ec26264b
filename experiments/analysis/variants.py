"""What a change does: each variant against the baseline, paired on the seeds that they share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk, Results
from durbar.experiments.analysis.games import checked_games, each_game
from durbar.experiments.analysis.seatings import SeatCounts
from durbar.experiments.statistics.clusters import Clusters, Running
from durbar.experiments.statistics.estimates import Estimate, seen_range
from durbar.experiments.statistics.multiple import holm

WIN_RATE = " win rate (%)"
_FIGURES = "length", "periods", "winning_score", "margin"


def compare_variants(results: Results, baseline: str | None = None) -> pd.DataFrame:
    """Each variant's win rates by seat and by agent, length, winning score and margin, less the baseline's.

    The baseline is the first variant unless named. Intervals are at 95% one by one; `p_adjusted` allows for the whole
    table, and is the basis for saying that something changed. Seats are compared only at equal player counts, and
    where the agents rotated.
    """
    checked, lines = checked_games(results, "agents", "variant"), dict[tuple[str, str], dict[str, float]]()
    if checked.varies("game"):
        raise InputError("these results mix games, and only variants of one game compare; pick one game's rows")
    if len(agents := checked.agents) < 2:
        raise InputError("there is only one variant, so nothing to compare; add a [sweep] to the config")
    base = find("variant", baseline, agents) if baseline else next(iter(agents))
    for label in (label for label in agents if label != base):
        comparison = _Comparison(agents[base], agents[label])
        for chunks in checked.chunks(base, label):
            by_label = {key[0]: chunk for key, chunk in chunks.items()}
            comparison.add({side: by_label[name] for side, name in enumerate((base, label)) if name in by_label})
        lines |= {(label, name): line for name, line in comparison.lines()}
    if not lines:
        raise InputError("these variants have no finished games to compare; play some first")
    table = pd.DataFrame(list(lines.values()), pd.MultiIndex.from_tuples(lines, names=["variant", "measure"]))
    return checked.finish(table.assign(p_adjusted=holm(table["p_value"].to_numpy())))


class _Comparison:
    """Side 0 is the baseline. Seats and games are judged on blocks without forfeits, and agents on all."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        self.seats, self.agents, self.games = Running(), Running(), Running()
        self.seated, self.players = (SeatCounts(), SeatCounts()), dict[int, int]()
        self.pairs = {name: (name, name) for name in sorted({*before} & {*after}) if len(before) > 1}
        gone, new = {*before} - {*after}, {*after} - {*before}
        if len(before) > 1 and len(gone) == len(new) == 1:  # sweeping an unnamed agent's parameter renames it
            self.pairs[min(new)] = min(gone), min(new)

    def add(self, sides: dict[int, Chunk]) -> None:
        self.players |= {side: chunk.players for side, chunk in sides.items()}
        if self.pairs:
            rows, clusters, masks = _joined(
                {side: chunk.forfeits_lost().rows for side, chunk in sides.items()}, self.agents
            )
            for label, names in self.pairs.items():
                picked = (mask & (rows["agent"] == name).to_numpy() for mask, name in zip(masks, names, strict=True))
                self.agents.put(label, *(clusters.average(rows["win"].to_numpy(), mask) for mask in picked))
        whole = {side: kept for side, chunk in sides.items() if len((kept := chunk.whole_blocks()).rows)}
        if not whole:
            return
        for side, chunk in whole.items():
            self.seated[side].add(chunk)
        rows, clusters, masks = _joined({side: chunk.rows for side, chunk in whole.items()}, self.seats)
        for seat in range(max(self.players.values())):
            in_seat = rows["seat"].to_numpy() == seat
            self.seats.put(seat, *(clusters.average(rows["win"].to_numpy(), mask & in_seat) for mask in masks))
        rows, clusters, masks = _joined({side: each_game(chunk) for side, chunk in whole.items()}, self.games)
        for name in (name for name in _FIGURES if name in rows):
            values = rows[name].to_numpy(float)
            self.games.put(name, *(clusters.average(values, mask, seen_range(values)) for mask in masks))

    def lines(self) -> Iterator[tuple[str, dict[str, float]]]:
        measures: list[tuple[str, Running, Any]] = []
        if self.players[0] == self.players[1]:
            if not any(counts.confounded for counts in self.seated):
                measures += [(f"seat {seat}{WIN_RATE}", self.seats, seat) for seat in range(self.players[0])]
            measures += [(f"agent {name}{WIN_RATE}", self.agents, name) for name in self.pairs]
        for name, running, key in [*measures, *((name, self.games, name) for name in _FIGURES)]:
            if key in running:
                before, after, change = (running.estimate(key, *signs) for signs in ((1, 0), (0, 1), (-1, 1)))
                if running is not self.games and change.clusters:
                    yield name, _line(before, after, 100, change.clipped())
                elif change.clusters and before.bounds[0] < before.bounds[1]:
                    yield name, _line(before, after, 1, change.unclipped())


def _joined(sides: dict[int, pd.DataFrame], running: Running) -> tuple[pd.DataFrame, Clusters, list[np.ndarray]]:
    """Both sides' rows, their clusters, which `running` begins on, and a mask for each side."""
    columns = ["chance_seed", "lineup", "seat", "agent", "win", *_FIGURES]
    rows = pd.concat([part.filter(columns) for part in sides.values()], ignore_index=True)
    side = np.repeat(list(sides), [len(part) for part in sides.values()])
    running.begin(clusters := tables.clusters(rows))
    return rows, clusters, [side == 0, side == 1]


def _line(before: Estimate, after: Estimate, scale: int, change: tuple[float, float, float]) -> dict[str, float]:
    difference, low, high = (scale * value for value in change)
    # Judged by the end of the interval that faces zero, so that the test and the interval always agree.
    reach = difference - low if difference > 0 else high - difference
    p = 2 * special.ndtr(-abs(difference) / reach * special.ndtri(0.975)) if reach else 1.0
    return {
        "baseline": scale * before.value,
        "value": scale * after.value,
        "difference": difference,
        "ci_low": low,
        "ci_high": high,
        "p_value": float(p),
    }
