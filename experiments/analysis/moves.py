"""How games go from move to move, found by playing stored action lists through again."""

import json
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from durbar.engine.adapter.position import Position
from durbar.engine.compiled import dtype_of
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset
from durbar.engine.terms import Offer, Terms
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.games import Contrast, Figures
from durbar.experiments.statistics.estimates import seen_range

MAX_ACTIONS = 400_000  # a few seconds of replaying
NOT_RECORDED = "no action lists were stored for these games; set record_actions in the config"


class Trace(NamedTuple):
    """Replayed games, as rows of the results table with more columns."""

    standings: pd.DataFrame  # a row for each game, period and seat, with the `score_then` and `rank_then` at its end
    choices: pd.DataFrame  # a row for each game and seat, with `chose_KIND` for each kind of action, and any `ending`
    offers: pd.DataFrame  # for each game, the `count` of each `Offer` that the game's terms name
    finals: np.ndarray | None  # a compiled game's last states, in the order of the games in `choices`


def trace(
    game: AnyGame, results: pd.DataFrame, recorded: pd.DataFrame, max_actions: int = MAX_ACTIONS, by_words: bool = True
) -> Trace:
    """Replay the games of `recorded` (`game_id`, `actions`) that `results` holds, up to about `max_actions` in all.

    `results` are the rows of one variant of one run. OpenSpiel's own games keep no running score, so their `standings`
    are empty. Unless `by_words`, a game that names its own choices gets `offers` in place of the `chose_` columns.
    """
    rows = results.filter(tables.COLUMNS)[~tables.forfeited(results)]
    if (recorded := pick(rows, recorded, max_actions)).empty:
        raise InputError(NOT_RECORDED)
    standings, offers, finals, endings = [], [], {}, {}
    terms = game.ruleset.terms if game.ruleset and not by_words else None
    choices: dict[tuple[int, int], dict[str, int]] = {}
    for one in recorded.to_dict("records"):
        game_id, stored = one["game_id"], one.get("trace")
        actions, kinds = list(map(int, one["actions"])), [dict[str, int]() for _ in range(game.players)]
        if terms:
            periods, offered, finals[game_id], endings[game_id] = _in_its_terms(game.compiled(), terms, actions)
            offers += [(game_id, *offer, count) for offer, count in offered.items()]
        if not (terms and terms.topics):
            periods, kinds = json.loads(stored) if isinstance(stored, str) else game.trace(actions)
        for period, (scores, ranks) in enumerate(periods, 1):
            standings += [(game_id, period, seat, *pair) for seat, pair in enumerate(zip(scores, ranks, strict=True))]
        choices |= {(game_id, seat): counts for seat, counts in enumerate(kinds)}
    keys = ["game_id", "seat"]
    counts = pd.DataFrame(list(choices.values()), pd.MultiIndex.from_tuples(choices, names=keys)).fillna(0)
    stages = pd.DataFrame(standings, columns=["game_id", "period", "seat", "score_then", "rank_then"])
    chosen = rows.merge(counts.add_prefix("chose_").reset_index(), on=keys)
    if any(endings.values()):
        chosen["ending"] = chosen["game_id"].map(endings)
    records = b"".join(finals[game_id] for game_id in chosen["game_id"].unique() if terms)
    return Trace(
        stages.merge(rows, on=keys),
        chosen,
        pd.DataFrame(offers, columns=["game_id", *Offer._fields, "count"]),
        np.frombuffer(records, dtype_of(game.ruleset.state_type)) if game.ruleset and terms else None,
    )


def _in_its_terms(
    ruleset: Ruleset[Any, Any], terms: Terms, actions: list[int]
) -> tuple[list[Any], Counter[Offer], bytes, str]:
    """The standings as each period ends, the offers, the last state, and what ended the game."""
    position, standings, offers = Position(ruleset), [], list[Offer]()
    period = position.period()
    for step, action in enumerate(actions, 1):
        mover = position.mover
        if mover >= 0 and action in (legal := position.choices()):
            offers += terms.offers(position.state, mover, legal, action)
        position.apply(action)
        if (now := position.period()) > period or step == len(actions):
            standings.append(position.standings())
            period = now
    return standings, Counter(offers), bytes(position.state), terms.ending(position.state, mover)


def pick(rows: pd.DataFrame, recorded: pd.DataFrame, max_actions: int) -> pd.DataFrame:
    """Seeds are in no order, so the lowest give a fair sample of whole blocks, whatever the order of the line-ups."""
    recorded = recorded.dropna()  # only the first games of a user's game have their traces stored
    seeded = recorded.merge(rows[["game_id", "chance_seed"]].drop_duplicates()).sort_values(["chance_seed", "game_id"])
    lengths = seeded["actions"].map(len).astype(int)
    return seeded[lengths.cumsum() - lengths < max_actions].drop(columns="chance_seed")


def action_use(choices: pd.DataFrame) -> pd.DataFrame:
    """How many times a game winners and losers choose each kind of action. Forced moves are not counted."""
    if not (kinds := [str(name) for name in choices.columns if name.startswith("chose_")]):
        raise InputError("no player had a choice in the stored games")
    contrast = Contrast(kinds)
    contrast.add(Chunk(choices))
    table = contrast.table().sort_values("winners", ascending=False, kind="stable")
    return table.rename(index=lambda name: name.removeprefix("chose_")).rename_axis("action")


def by_period(standings: pd.DataFrame, column: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows of results, and `column` as (games, players, periods). A game that is over keeps its last value."""
    if standings.empty:
        raise InputError("this game keeps no running score, so its course cannot be followed")
    ordered = standings.sort_values(["game_id", "seat", "period"])
    rows = ordered.drop_duplicates(["game_id", "seat"], keep="last")
    wide = ordered.pivot(index=["game_id", "seat"], columns="period", values=column).ffill(axis=1)
    return rows, wide.to_numpy().reshape(rows["game_id"].nunique(), -1, wide.shape[1])


def score_over_time(standings: pd.DataFrame) -> pd.DataFrame:
    """The mean score at the end of each period, with 95% intervals, of the eventual winners, the rest, and each seat.

    `playing` counts the games that reached the period; the others count with their final scores.
    """
    rows, scores = by_period(standings, "score_then")
    clusters, won, lines = tables.clusters(rows), rows["win"].to_numpy() > 0, {}
    sides = {"winners": won, "losers": ~won}
    sides |= {f"seat {seat}": rows["seat"].to_numpy() == seat for seat in range(scores.shape[1])}
    for side, mask in sides.items():
        for period, then in enumerate(scores.reshape(len(rows), -1).T if mask.any() else (), 1):
            playing = int((rows["period"] >= period).sum()) // scores.shape[1]
            lines[side, period] = (playing, *clusters.mean(then, mask, seen_range(scores)).unclipped())
    index = pd.MultiIndex.from_tuples(lines, names=["who", "period"])
    return pd.DataFrame(list(lines.values()), index, ["playing", "mean_score", "ci_low", "ci_high"])


def lead_changes(standings: pd.DataFrame) -> pd.DataFrame:
    """How often the sole lead changes hands between the ends of periods, and how often the winner comes from behind.

    A `comeback` is a win by a seat that trailed at halfway: the end of period 2 of 3 or 4, period 3 of 5 or 6, and so
    on. `from_last` is a comeback from last place.
    """
    rows, ranks = by_period(standings, "rank_then")
    games, won = rows.drop_duplicates("game_id"), rows["win"].to_numpy().reshape(ranks.shape[:2]) > 0
    leaders = [first.argmax(axis=0)[first.sum(axis=0) == 1] for first in ranks == 1]
    halfway = ranks[np.arange(len(games)), :, (games["period"].to_numpy() - 1) // 2]
    best_winner = np.where(won, halfway, np.inf).min(axis=1)
    figures = Figures().add_games(
        games[[name for name in ("game_id", "chance_seed", "lineup") if name in games]].assign(
            lead_changes=[np.count_nonzero(np.diff(leader)) for leader in leaders],
            comeback=best_winner > 1,
            from_last=(best_winner > 1) & (best_winner == halfway.max(axis=1)),
        )
    )
    return figures.table()
