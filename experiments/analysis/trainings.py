"""What one training shows, or several of several settings. A value is a win rate, or else a lead in returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from durbar.experiments.statistics import trainings as statistics
from durbar.experiments.statistics.multiple import holm

INTERVAL = ["value", "ci_low", "ci_high"]
_WIDTH = 3.92  # of a 95% interval, in standard errors


@dataclass(frozen=True)
class Training:
    variant: str
    seed: int
    players: int
    curve: pd.DataFrame
    is_finished: bool
    cross_play: pd.DataFrame  # of its checkpoints, with a row for each `agent` that played `against` another
    simulations: int = 0  # its own, against the curve's fixed opponents

    @property
    def name(self) -> str:
        return name_of(self.variant, self.seed)


def name_of(variant: str, seed: int) -> str:
    return f"{variant}, seed {seed}"


def _names(played: pd.DataFrame) -> list[str]:
    """Of a cross-play's networks, the oldest first."""
    return list(dict.fromkeys(played[["against", "agent"]].to_numpy().flat))


@dataclass(frozen=True)
class Trainings:
    runs: Sequence[Training]
    finals: pd.DataFrame  # the cross-play of their last networks, by their names
    objective: str

    @cached_property
    def variants(self) -> dict[str, list[Training]]:
        names = dict.fromkeys(run.variant for run in self.runs)
        return {name: [run for run in self.runs if run.variant == name] for name in names}

    def curves(self) -> pd.DataFrame:
        """By opponent, variant and round, where all of a variant's trainings have a point."""
        points = self._points(self.runs)
        seeds = points.groupby("variant")["seed"].transform("nunique")
        is_whole = points.groupby(["opponent", "variant", "round"])["seed"].transform("size") == seeds
        return self._over_seeds(points[is_whole], ["opponent", "variant", "round"], by_games_if_alone=True)

    def strength(self) -> pd.DataFrame:
        """By opponent and variant, at the end of the trainings that have finished."""
        points = self._points(run for run in self.runs if run.is_finished)
        last = points[points["round"] == points.groupby(["variant", "seed"])["round"].transform("max")]
        return self._over_seeds(last, ["opponent", "variant"], by_games_if_alone=len(self.runs) == 1)

    def comparisons(self) -> pd.DataFrame:
        """By pair of variants, head to head, in the order of the sweep. The p-values allow for the number of pairs."""
        rows, met = {}, set(self.finals.get("agent", ())) | set(self.finals.get("against", ()))
        for (first, ours), (second, theirs) in combinations(self.variants.items(), 2):
            own, other = ([run.name for run in runs if run.name in met] for runs in (ours, theirs))
            edges, errors = self._edges(self.finals, own, other, ours[0].players)
            if edges.size and np.isfinite(edges).all():
                found, even = statistics.contrast(edges, errors), self.even(ours[0].players)
                rows[first, second] = *self._bounded(even + np.array(found.edge)), *found.chance, found.p_value, even
        columns = [*INTERVAL, "chance", "chance_low", "chance_high", "p_value", "even"]
        table = self._table(rows, ["variant", "against"], columns)
        return table.assign(p_value=holm(table["p_value"].to_numpy(float)))

    def growth(self) -> pd.DataFrame:
        """By variant: its last networks against their first checkpoints, neither searching, over games."""
        rows = {}
        for variant, runs in self.variants.items():
            if found := [self._last_against_first(run) for run in runs if len(run.cross_play)]:
                values, lows, highs = np.array(found).T
                below, above = (np.linalg.norm(ends - values) / len(values) for ends in (lows, highs))
                rows[(variant,)] = *(values.mean() + np.array([0, -below, above])), self.even(runs[0].players)
        return self._table(rows, ["variant"], [*INTERVAL, "even"])

    def _last_against_first(self, run: Training) -> np.ndarray:
        first, *_, last = _names(run.cross_play)
        return self.matrix(run.cross_play, run.players)[INTERVAL].loc[[(last, first)]].to_numpy(float)[0]

    def matrix(self, played: pd.DataFrame, players: int) -> pd.DataFrame:
        """A cross-play by agent and opponent. With two seats, one match gives both rows of a pair."""
        rows = played[["agent", "against", "games"]].join(self._values(played))
        if players == 2:
            mirrored = 2 * self.even(2) - rows[["value", "ci_high", "ci_low"]].set_axis(INTERVAL, axis=1)
            swapped = rows[["against", "agent", "games"]].set_axis(["agent", "against", "games"], axis=1)
            rows = pd.concat([rows, swapped.join(mirrored)])
        order = {name: place for place, name in enumerate(_names(played))}
        table = rows.sort_values(["agent", "against"], key=lambda names: names.map(order)).set_index(
            ["agent", "against"]
        )
        table.attrs["objective"] = self.objective
        return table

    def cycles(self, played: pd.DataFrame, players: int) -> list[list[str]]:
        if played.empty:
            return []
        names = _names(played)
        rings = statistics.cycles(*self._edges(played, names, names, players))
        return [[names[place] for place in ring] for ring in rings]

    def even(self, players: int) -> float:
        return 1 / players if self.objective == "wins" else 0.0

    def _edges(
        self, played: pd.DataFrame, rows: list[str], columns: list[str], players: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Half of how much better each does at a table of the other than the other at a table of it, and its error."""
        if played.empty:
            return np.empty((0, 0)), np.empty((0, 0))
        table = self.matrix(played, players)
        values, errors = table["value"].unstack(), ((table["ci_high"] - table["ci_low"]) / _WIDTH).unstack()

        def both_ways(grid: pd.DataFrame) -> list[np.ndarray]:
            return [one.reindex(index=rows, columns=columns).to_numpy(float) for one in (grid, grid.T)]

        ours, theirs = both_ways(values)
        error = both_ways(errors)[0] if players == 2 else np.hypot(*both_ways(errors)) / 2
        return (ours - theirs) / 2, np.where(np.isinf(error), 0, error)  # games that all end alike have no bounds

    def _values(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.objective == "wins":
            return rows[["win_rate", "ci_low", "ci_high"]].astype(float).set_axis(INTERVAL, axis=1)
        leads = rows[["lead", "lead_low", "lead_high"]].astype(float).fillna({"lead_low": -np.inf, "lead_high": np.inf})
        return leads.set_axis(INTERVAL, axis=1)

    def _points(self, runs: Iterable[Training]) -> pd.DataFrame:
        kept = ["round", "self_play_games", "cpu_seconds", "opponent", "games"]
        parts = [
            run.curve[kept]
            .join(self._values(run.curve))
            .assign(variant=run.variant, seed=run.seed, even=self.even(run.players))
            for run in runs
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=[*kept, "variant", "seed"])

    def _over_seeds(self, points: pd.DataFrame, keys: list[str], by_games_if_alone: bool) -> pd.DataFrame:
        rows = {}
        for key, part in points.groupby(keys, sort=False):
            errors = ((part["ci_high"] - part["ci_low"]) / _WIDTH).replace(np.inf, 0).to_numpy()
            is_alone = len(part) == 1 and by_games_if_alone
            interval = part[INTERVAL].iloc[0] if is_alone else statistics.mean(part["value"].to_numpy(), errors)
            effort = round(part["self_play_games"].mean()), part["cpu_seconds"].mean()
            rows[key] = len(part), int(part["games"].sum()), *self._bounded(interval), *effort, part["even"].iloc[0]
        ordered = dict(sorted(rows.items(), key=lambda row: list(points["opponent"].unique()).index(row[0][0])))
        return self._table(ordered, keys, ["trainings", "games", *INTERVAL, "self_play_games", "cpu_time", "even"])

    def _bounded(self, interval: Any) -> np.ndarray:
        return np.clip(interval, 0, 1) if self.objective == "wins" else np.array(interval)

    def _table(self, rows: dict[Any, Any], keys: list[str], columns: list[str]) -> pd.DataFrame:
        table = pd.DataFrame([(*key, *row) for key, row in rows.items()], columns=[*keys, *columns]).set_index(keys)
        table.attrs["objective"] = self.objective
        return table
