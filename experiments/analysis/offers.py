"""What the game's own options and things come to, in replayed games. `engine/terms.py` says what those are."""

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.engine.terms import NOBODY, Things
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.games import Contrast
from durbar.experiments.statistics.clusters import Ratio, Running
from durbar.experiments.statistics.estimates import seen_range


def take_rates(offers: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """For each topic and option: its `offers` in a game, the share of them `taken`, and its takers in a game.

    `rows` are the results of the games that `offers` counts. Losers are weighted to sit where the winners sit, so that
    a favoured seat's habits are not taken for a winner's.
    """
    if offers.empty:
        raise InputError("this game names no choices of its own; `actions` counts its actions by their first words")
    offers = offers.sort_values(["topic", "place", "option"])
    numbers, options = pd.MultiIndex.from_frame(offers[["topic", "option"]]).factorize()
    chunk = Chunk(rows.reset_index(drop=True))
    games, takers = (
        pd.Index(chunk["game_id"][chunk.grid[:, 0]]).get_indexer(pd.Index(offers["game_id"])),
        offers["taker"],
    )
    counts = np.zeros((len(options), len(chunk.grid), chunk.players + 1))  # the last for nobody
    np.add.at(counts, (numbers, games, takers.replace(NOBODY, chunk.players)), offers["count"])

    clusters = tables.clusters(chunk.rows.iloc[chunk.grid[:, 0]])
    running, lines = Running().begin(clusters), []
    for number, own in enumerate(counts):
        running.put(number, Ratio(clusters.totals(own[:, :-1].sum(axis=1)), clusters.totals(own.sum(axis=1))))
        lines.append((own.sum() / len(own), *running.estimate(number).clipped()))
    by_row = np.zeros((len(chunk.rows), len(options)))
    by_row[chunk.grid.ravel()] = counts[..., :-1].reshape(len(options), -1).T
    takings = pd.DataFrame(by_row).rename(columns=str)
    rates = chunk["win"][chunk.grid].mean(axis=0)
    contrast = Contrast(list(map(str, takings)), seat_odds=rates / np.maximum(1 - rates, 1e-9))
    contrast.add(Chunk(chunk.rows.join(takings)))
    index = pd.MultiIndex.from_tuples(options, names=["topic", "option"])
    sides = contrast.table()[["winners", "losers", "difference", "ci_low", "ci_high"]].set_axis(index)
    return pd.DataFrame(lines, index, ["offers", "taken", "taken_low", "taken_high"]).join(sides)


def fortunes(things: Things, rows: pd.DataFrame) -> pd.DataFrame:
    """Each thing's mean figures, and how much higher the first is when its seat wins. `rows` go as the games do."""
    chunk = Chunk(rows.reset_index(drop=True))
    clusters, wins, lines = tables.clusters(chunk.rows.iloc[chunk.grid[:, 0]]), chunk["win"][chunk.grid], []
    for number, seat in enumerate(things.seats):
        line: dict[str, float] = {}
        for place, (name, figure) in enumerate(things.figures.items()):
            values, won = figure[:, number].astype(float), wins[:, seat] > 0
            if figure.dtype == bool:
                line |= _columns(f"{name}_percent", clusters.mean(100 * values, None, (0, 100)).clipped())
            else:
                line |= _columns(name, clusters.mean(values, None, seen_range(figure)).unclipped())
            if place == 0:
                line |= {"published": things.published[number]} if things.published else {}
                gain = clusters.mean(values, won, seen_range(values)) - clusters.mean(values, ~won, seen_range(values))
                line |= _columns("more_in_a_win", gain.unclipped() if 0 < won.mean() < 1 else (np.nan,) * 3)
        lines.append(line)
    return pd.DataFrame(lines, pd.MultiIndex.from_arrays([things.seats, things.names], names=["seat", things.kind]))


def _columns(name: str, estimate: tuple[float, ...]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
