"""How often each agent wins, or each level of any other recorded factor."""

from collections import Counter

import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.checks import Checked, Subject
from durbar.experiments.analysis.chunks import Chunk, Results
from durbar.experiments.analysis.outcomes import Outcomes
from durbar.experiments.analysis.tables import By


def win_rates(results: Results, of: str = "agent", by: By = None, *, objective: str | None = None) -> pd.DataFrame:
    """Win rate, mean score and mean rank for each value of the column `of`, with 95% intervals.

    Rates are per seat held, so even is 1/players however many seats an agent fills: `games` counts the games that it
    played in, and `seats` the seats that it held. `p_value` tests a whole table against "all do equally well" by
    the `objective`. A forfeit is its maker's loss, and a column `forfeits` counts them if there are any.
    """
    (column,) = tables.factors(results, of)
    split = [name for name in tables.factors(results, by) if name != column]
    subject: Subject = "records" if column == "agent" else "seats" if column == "seat" else "games"
    checked = Checked(results, subject, "game_id", column, by=split, objective=objective)
    tallies = checked.collect(lambda: Outcomes(column, checked.figure))
    table = checked.table({key: tally.table() for key, tally in tallies.items()})
    return checked.finish(table if table["forfeits"].any() else table.drop(columns="forfeits"))


class _Forfeits:
    def __init__(self) -> None:
        self.games, self.makers = 0, Counter[str]()

    def add(self, chunk: Chunk) -> None:
        self.games += int(chunk.games.max()) + 1
        self.makers.update(chunk.rows["agent"][chunk["forfeits"]] if "forfeits" in chunk.rows else ())


def forfeits(results: Results) -> pd.DataFrame:
    """The forfeited games of each line-up that has any, and whose they were."""
    checked = Checked(results, "agents", "game_id", "agent", by=["variant", "lineup"])
    tallies = {(key[0], key[-1]): tally for key, tally in checked.collect(_Forfeits).items() if tally.makers}
    lines = [(t.games, t.makers.total(), t.makers.total() / t.games, whose(t.makers)) for t in tallies.values()]
    index = pd.MultiIndex.from_tuples(tallies, names=["variant", "lineup"])
    table = pd.DataFrame(lines, index, ["games", "forfeited", "share", "whose"])
    table.attrs["whose"] = whose(sum((tally.makers for tally in tallies.values()), Counter[str]()))
    return checked.finish(table)


def whose(makers: Counter[str]) -> str:
    return ", ".join(f"{count:,} by {name}" for name, count in makers.most_common() if count)
