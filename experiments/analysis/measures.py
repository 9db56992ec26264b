"""What a game is like to play, in a few measures, and how each changes from one variant to another."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from durbar.engine.games import AnyGame
from durbar.engine.terms import NOBODY
from durbar.experiments.analysis import cells, games, moves, stages, tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.statistics import gaps
from durbar.experiments.statistics.clusters import Sample, paired_means
from durbar.experiments.statistics.estimates import SHARE, Estimate
from durbar.experiments.statistics.gaps import Interval
from durbar.experiments.statistics.members import across
from durbar.experiments.statistics.multiple import bonferroni

GAP = "seat_gap"
CORE = GAP, "decisions", "margin", "draws", "skill", "comeback"
ENDED = "ended by "  # the start of a measure's name
COLUMNS = ["value", "ci_low", "ci_high", "change", "change_low", "change_high"]
MAX_ENDINGS = 8
NO_CHANGE, UNKNOWN = Interval(0, 0, 0), Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Observed:
    """One member's games of one variant."""

    game: AnyGame
    objective: str
    results: pd.DataFrame  # against itself
    recorded: pd.DataFrame  # the actions of the first of those
    strong: pd.DataFrame  # its own rows, from games at a table of weaker players
    max_actions: int  # that are replayed in Python

    def first_game(self) -> "Observed":
        """All the evidence, where one game was played over and over."""
        first = self.strong["chance_seed"] == self.strong["chance_seed"].iloc[0]
        return replace(self, results=self.results[: self.game.players], strong=self.strong[first])

    @cached_property
    def _finished(self) -> Chunk:
        return Chunk(self.results).finished()

    @cached_property
    def _trace(self) -> moves.Trace:
        return moves.trace(self.game, self.results, self.recorded, self.max_actions, by_words=False)

    @cached_property
    def _stages(self) -> stages.Stages:
        if self.game.ruleset:
            return stages.from_actions(self.game.ruleset, self._finished.rows, self.recorded)
        return stages.from_trace(self._trace, self.game.players)

    def _outcomes(self, rows: pd.DataFrame) -> Sample:
        return _sample(rows, rows[tables.FIGURES[self.objective]], is_share=self.objective == "wins")

    def seats(self) -> list[Sample]:
        rows = self._finished.by_side(self._finished.sides()).rows
        return [self._outcomes(rows[rows["seat"] == seat]) for seat in range(self.game.players)]

    def measures(self) -> dict[str, Sample]:
        chunk, staged = self._finished, self._stages
        each = games.each_game(chunk)
        winners = chunk["win"][chunk.grid][:, sorted(set(chunk.sides()))] > 0
        found = {
            "decisions": _sample(staged.rows, staged.decisions.ravel()),
            "margin": _sample(each, each["margin"]),
            "draws": _sample(each, winners.sum(axis=1) > 1, is_share=True),
            "skill": self._outcomes(self.strong),
        }
        if staged.ranks is not None:
            won = staged.rows["win"].to_numpy().reshape(-1, chunk.players) > 0
            has_led = (won & (staged.ranks[:, stages.HALFWAY] == 1)).any(axis=1)
            found["comeback"] = _sample(staged.rows[:: chunk.players], ~has_led, is_share=True)
        if self.game.has_points:
            found |= {name: _sample(each, each[name]) for name in ("periods", "winning_score")}
        for name in games.declared_measures(chunk.rows):
            values = cells.numbers(chunk.rows[name]).to_numpy()
            if name not in found and (known := np.isfinite(values)).any():
                found[name] = _sample(chunk.rows[known], values[known])
        return found

    def endings(self) -> Sample | None:
        """What ended each game, by the game's own terms or its own column `ending`."""
        rows = self._finished.rows if "ending" in self.results else self._trace.choices
        if "ending" not in rows:
            return None
        return Sample(rows["chance_seed"].to_numpy(), rows["ending"].to_numpy(str), None, SHARE)

    def choices(self) -> dict[str, Sample]:
        """The share of each option's offers that are taken; or else how often a seat chooses each kind of action."""
        rows, offers = self._trace.choices, self._trace.offers
        found = {name: _sample(rows, rows[name]) for name in sorted(rows.filter(like="chose_").columns)}
        offers = offers.merge(rows[["game_id", "chance_seed"]].drop_duplicates()).sort_values(["topic", "place"])
        for (topic, option), own in offers.groupby(["topic", "option"], sort=False):
            counts = own["count"].to_numpy()
            taken = counts * (own["taker"] != NOBODY).to_numpy()
            found[f"{topic}: {option}"] = Sample(own["chance_seed"].to_numpy(), taken, counts, SHARE)
        return found

    @cached_property
    def trailing(self) -> pd.DataFrame:
        """A row of results for each stage at which a seat was behind, with its `deficit` to the leader."""
        rows, _, scores, ranks = self._stages
        if scores is None or ranks is None:
            return pd.DataFrame(columns=["chance_seed", "win", "stage", "deficit"])
        deficits = np.abs(scores - np.take_along_axis(scores, ranks.argmin(axis=2)[..., None], 2))
        parts = [  # in a short game, another stage may be the same as halfway
            rows[["chance_seed", "win"]].assign(stage=name, deficit=deficits[:, stage].ravel())
            for stage, name in enumerate(stages.NAMES)
            if stage == stages.HALFWAY or (deficits[:, stage] != deficits[:, stages.HALFWAY]).any()
        ]
        return pd.concat(parts).query("deficit > 0")


def _sample(rows: pd.DataFrame, values: Any, is_share: bool = False) -> Sample:
    return Sample(rows["chance_seed"].to_numpy(), np.asarray(values, float), None, SHARE if is_share else None)


class Line(NamedTuple):
    value: Interval
    change: Interval  # from the baseline, paired by seed
    is_clear: bool  # the change, allowing for all the lines of its table
    is_share: bool


Variants = Mapping[str, Sequence[Observed]]  # by name, the baseline first: each one's members, on common seeds
Lines = dict[tuple[str, Any], Line]  # by variant and measure


def measures(variants: Variants) -> Lines:
    samples = {name: [one.measures() for one in members] for name, members in variants.items()}
    endings = {name: [one.endings() for one in members] for name, members in variants.items()}
    kinds = sorted({kind for own in endings.values() for one in own if one for kind in set(one.values)})
    for name in variants if 1 < len(kinds) <= MAX_ENDINGS else ():
        for found, one in zip(samples[name], endings[name], strict=True):
            found |= {ENDED + kind: one._replace(values=one.values == kind) for kind in kinds if one}
    lines, level = _lines(samples), _level(samples)
    baseline = next(iter(variants.values()))
    ordered: Lines = {}
    for name, members in variants.items():
        ordered[name, GAP] = _gap(baseline, members, level)
        ordered |= {key: line for key, line in lines.items() if key[0] == name}
    return ordered


def choices(variants: Variants) -> Lines:
    return _lines({name: [one.choices() for one in members] for name, members in variants.items()})


def comebacks(variants: Variants) -> Lines:
    """A seat's chance to win, by the stage and its deficit then. The baseline's deficits are cut into thirds."""
    baseline = pd.concat(one.trailing for one in next(iter(variants.values())))
    cuts = {
        stage: np.unique(np.quantile(deficits, [1 / 3, 2 / 3], method="lower"))
        for stage, deficits in baseline.groupby("stage", sort=False)["deficit"]
    }
    return _lines({name: [dict(_by_deficit(one.trailing, cuts)) for one in own] for name, own in variants.items()})


def _by_deficit(trailing: pd.DataFrame, cuts: Mapping[Any, np.ndarray]) -> Iterator[tuple[tuple[str, str], Sample]]:
    for stage, ends in cuts.items():
        own = trailing[trailing["stage"] == stage]
        names = [f"up to {ends[0]:g}", *(f"over {low:g}, up to {ends[1]:g}" for low in ends[:-1]), f"over {ends[-1]:g}"]
        for place, rows in own.groupby(np.searchsorted(ends, own["deficit"].to_numpy(float))):
            yield (stage, names[int(str(place))]), _sample(rows, rows["win"], is_share=True)


Samples = Mapping[str, Sequence[Mapping[Any, Sample]]]  # by variant, member and measure


def _level(samples: Samples) -> float:
    return bonferroni(sum(len(members[0]) + 1 for members in list(samples.values())[1:]))


def _lines(samples: Samples) -> Lines:
    baseline, level = next(iter(samples.values())), _level(samples)
    lines = {}
    for name, members in samples.items():
        for key in dict.fromkeys(key for member in members for key in member):
            lines[name, key] = _line(key, baseline, members, level)
    return lines


def _line(key: Hashable, baseline: Sequence[Mapping[Any, Sample]], members: Sequence[Any], level: float) -> Line:
    own = [member[key] for member in members if key in member]
    is_share = own[0].bounds is not None
    value = _interval(across([paired_means(sample)[0] for sample in own]), is_share)
    if members is baseline:
        return Line(value, NO_CHANGE, False, is_share)
    both = [(old, new) for old, new in zip(baseline, members, strict=True) if key in old and key in new]
    if not both:
        return Line(value, UNKNOWN, False, is_share)
    change = across([after - before for before, after in (paired_means(old[key], new[key]) for old, new in both)])
    return Line(value, _interval(change, is_share), _interval(change, is_share, level).is_clear, is_share)


def _interval(estimate: Estimate, is_share: bool, *level: float) -> Interval:
    if is_share:
        return Interval(*estimate.clipped(*level))
    is_constant = estimate.clusters > 1.5 and estimate.bounds[0] == estimate.bounds[1]
    return Interval(*estimate.clipped(*level) if is_constant else estimate.unclipped(*level))


def _gap(baseline: Sequence[Observed], members: Sequence[Observed], level: float) -> Line:
    seats = baseline[0].game.players
    means = [paired_means(*old.seats(), *new.seats()) for old, new in zip(baseline, members, strict=True)]
    pooled = [across(own) for own in zip(*means, strict=True)]
    before, after = gaps.leads_of(pooled[:seats]), gaps.leads_of(pooled[seats:])
    is_share = members[0].objective == "wins"
    if members is baseline:
        return Line(gaps.gap(after), NO_CHANGE, False, is_share)
    gap, change = gaps.gap(after), gaps.rise(before, after)
    if is_share:
        change = Interval(*np.clip(change, -1, 1).tolist())
    return Line(gap, change, gaps.rise(before, after, level).is_clear, is_share)


def table(lines: Lines, *levels: str) -> pd.DataFrame:
    """With the index `variant`, and then `levels`."""
    keys = [(name, *key) if isinstance(key, tuple) else (name, key) for name, key in lines]
    index = pd.MultiIndex.from_tuples(keys, names=["variant", *levels])
    return pd.DataFrame([[*line.value, *line.change] for line in lines.values()], index, COLUMNS, float)
