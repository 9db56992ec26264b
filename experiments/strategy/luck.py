"""How much of a run's results was luck, and its win rates with the luck taken out."""

import time
from os import PathLike

import numpy as np
import pandas as pd

from durbar.agents.playing.appraiser import appraiser_for, judged_by
from durbar.agents.playing.positions import position_at
from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import tables
from durbar.experiments.hosting.trust import Consent
from durbar.experiments.progress import show_progress
from durbar.experiments.replay.recover import stored_games
from durbar.experiments.statistics.controls import explained
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import Span
from durbar.experiments.strategy.asking import load_judge, with_findings
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.wording import words

GAMES = 2000
OTHER_RULES = "The network was trained on other rules, which widens the intervals but biases nothing."


def luck(
    folder: str | PathLike[str],
    variant: str | None = None,
    *,
    of: str | None = None,
    agent: str = "net",
    games: int = GAMES,
    consent: Consent = False,
) -> pd.DataFrame:
    """Win rates in a run's first `games` games, by `of`: by agent if there are several, and otherwise by seat.

    `adjusted` is the win rate less the `luck`: what each draw and roll added by `agent`'s judgement, beyond what could
    be expected of it. It is unbiased however badly `agent` judges. `luck_share` is the part of the variance that this
    took out, and `worth` the number of plain games that would give as narrow an interval.
    """
    run = Run(folder)
    labels = [one.label for one in run.variants]
    if games < 1:
        raise InputError(f"games must be at least 1, not {games}")
    if variant is None and len(labels) > 1:
        raise InputError(f"luck takes one variant at a time; name one of {words.listed(labels)}")
    index = labels.index(find("variant", variant or labels[0], labels))
    of = find("column", of or ("agent" if len(run.variants[index].agents) > 1 else "seat"), ("agent", "seat"))
    rows = run.results(tables.COLUMNS, Span(index, 0, Experiment.of(run).schedule(index).whole_cycles(games)))
    if rows.empty or (rows["status"] != "finished").any():
        raise InputError(
            "luck needs finished games, and " + ("there are none" if rows.empty else "some were forfeited")
        )
    started = time.process_time()
    rows = rows.sort_values(["game_id", "seat"])
    brought, knows = _luck_of_games(run, rows["game_id"].unique().tolist(), agent, consent)
    table = _table(rows.assign(luck=brought.ravel()), of)
    conclusions = _conclusions(table, len(brought), time.process_time() - started)
    return with_findings(table, conclusions, [] if knows else [OTHER_RULES])


def _luck_of_games(run: Run, game_ids: list[int], agent: str, consent: Consent) -> tuple[np.ndarray, bool]:
    """By game and seat. The judge's own luck is the same in every game, and so has nothing to do with any of them."""
    brought, appraiser = [], None
    with show_progress() as show:
        for stored in stored_games(run, game_ids, consent):
            if appraiser is None:
                judge = load_judge(agent, stored.game).for_single_chances()
                appraiser = appraiser_for(judge)
                if judged_by(judge) != "wins":
                    raise InputError(f"luck adjusts win rates, and {judge.name} plays {judge.about.name} for returns")
            brought.append(appraiser.luck(position_at(judge.about), np.array(stored.actions), 0))
            show(len(brought), len(game_ids))
    return np.array(brought), judge.knows_variant


def _table(rows: pd.DataFrame, of: str) -> pd.DataFrame:
    clusters, wins, lines = tables.clusters(rows), rows["win"].to_numpy(float), {}
    brought = explained(wins, rows["luck"].to_numpy(), clusters)  # a judge's errors pass for luck, and predict no wins
    for name in rows[of].unique():
        own = (rows[of] == name).to_numpy()
        plain, adjusted = clusters.mean(wins, own), clusters.mean(wins - brought, own)
        games = rows["game_id"][own].nunique()
        share = 1 - (wins - brought)[own].var() / wins[own].var() if wins[own].var() else np.nan
        worth = np.round(games * (plain.error / adjusted.error) ** 2) if plain.variance else np.nan
        lines[name] = games, *plain.clipped(), *adjusted.unclipped(), brought[own].mean(), share, worth
    columns = "games win_rate ci_low ci_high adjusted adjusted_low adjusted_high luck luck_share worth"
    return pd.DataFrame.from_dict(lines, "index", columns=columns.split()).rename_axis(of).sort_index()


def _conclusions(table: pd.DataFrame, games: int, seconds: float) -> list[str]:
    times, share = (table["worth"] / table["games"]).fillna(1).mean(), table["luck_share"].mean()
    return [
        f"Luck made {share:.0%} of the variance in who won. The rest is play, and luck that the judge missed."
        if share > 0
        else "The judge's idea of luck explains none of these results, so the plain win rates are the better figures.",
        f"Adjusted, these {words.count(games, 'game')} are worth {times:.1f} times as many. That cost "
        f"{1000 * seconds / games:,.1f} ms a game, with playing each again.",
    ]
