"""The sentences that a report leads with. Each claims no more than its interval or test allows."""

import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.variants import WIN_RATE
from durbar.experiments.statistics.estimates import ALARM
from durbar.experiments.wording import words
from durbar.experiments.wording.seats import best_earner


def _line(table: pd.DataFrame, name: object, *columns: str) -> list[float]:
    return table[list(columns)].to_numpy(float)[table.index.get_loc(name)].tolist()


def _rate(table: pd.DataFrame, name: object) -> str:
    return words.percent(*_line(table, name, "win_rate", "ci_low", "ci_high"))


def agents(rates: pd.DataFrame, rated: pd.DataFrame, pairs: pd.DataFrame, players: int) -> str:
    if rates.attrs["objective"] == "returns":
        return best_earner(rates)
    best = rated.index[0]
    p = float(rates["p_value"].iloc[0])
    record = f"{_rate(rates, best)} of the seats that it holds, where even is {1 / players:.1%}"
    if p >= ALARM:
        return (
            f"These games do not tell the agents apart ({words.p_value(p)}). {best} rates highest, and wins {record}."
        )
    rival = next(name for name in rated.index if (best, name) in pairs.index)
    share, low, high = _line(pairs, (best, rival), "win_share", "ci_low", "ci_high")
    verdict = "is ahead of" if low > 0.5 else "is behind" if high < 0.5 else "is not clearly ahead of"
    return (
        f"{best} rates highest, and wins {record}. Head to head it {verdict} {rival}: "
        f"seat for seat, it takes {words.percent(share, low, high)} of the wins that go to either."
    )


def factor(name: str, rates: pd.DataFrame, tied_to_seat: bool) -> list[str]:
    if (p := float(rates["p_value"].iloc[0])) >= ALARM:
        return []
    best, worst = rates["win_rate"].idxmax(), rates["win_rate"].idxmin()
    sentence = (
        f"Win rates differ by {name} ({words.p_value(p)}), from {_rate(rates, best)} with {best} "
        f"to {_rate(rates, worst)} with {worst}."
    )
    if tied_to_seat:
        sentence += " These go with the seats, so this run cannot separate the two effects."
    return [sentence]


def course(summary: pd.DataFrame, period_name: str) -> str:
    def typical(name: str) -> str:
        median, low, high = _line(summary, name, "median", "p5", "p95")
        return f"{median:,.0f}" + (f" (nine in ten: {low:,.0f} to {high:,.0f})" if low < high else "")

    sentence = f"The median game's length in actions is {typical('length')}"
    if "periods" in summary.index:
        sentence += f", and in {period_name}s {typical('periods')}"
    if "margin" in summary.index:
        sentence += f". The median winning margin is {typical('margin')}"
    if (shared := summary["mean"]["shared_win_percent"]) >= 0.05:
        sentence += f". The win is shared in {shared:.1f}% of games"
    return f"{sentence}."


def comebacks(changes: pd.DataFrame, period_name: str) -> str:
    comeback = words.percent(
        *(value / 100 for value in _line(changes, "comeback_percent", "mean", "ci_low", "ci_high"))
    )
    sample = words.count(int(changes["games"].iloc[0]), "replayed game")
    return (
        f"The winner trailed at halfway in {comeback} of {sample}. "
        f"From one {period_name}'s end to the next, the lead changes hands {changes['mean']['lead_changes']:.1f} times "
        "a game."
    )


def sources(points: pd.DataFrame) -> list[str]:
    if (clear := points[points["ci_low"] > 0]).empty:
        return []
    source = clear["difference"].idxmax()
    lead = words.amount(*_line(clear, source, "difference", "ci_low", "ci_high"))
    if isinstance(source, tuple):
        return [f"Within a seat, a win differs from a loss most in {source[0]}'s points from {source[1]}: by {lead}."]
    return [f"Of the sources of points, winners lead the others most in {str(source).replace('_', ' ')}: by {lead}."]


def published(things: pd.DataFrame, kind: str) -> list[str]:
    if "published" not in things:
        return []
    names, ours, theirs = (
        things.index.get_level_values(-1),
        things.iloc[:, 0].to_numpy(),
        things["published"].to_numpy(),
    )
    ends = [f"{names[row]} ({ours[row]:.1f} against {theirs[row]:.1f})" for row in (ours - theirs).argsort()[[-1, 0]]]
    return [f"The {kind}s farthest above and below their published averages are the {ends[0]} and the {ends[1]}."]


def fairest(lines: pd.DataFrame) -> list[str]:
    if (lines := lines[~lines["confounded"]]).empty:
        return []
    unfair, best = int((lines["p_adjusted"] < ALARM).sum()), lines["gap"].idxmin()
    gap = words.difference(lines.attrs["objective"], *_line(lines, best, "gap", "ci_low", "ci_high"))
    return [
        f"Allowing for the number tested, the seats are unequal in {unfair} of {words.count(len(lines), 'variant')}. "
        f"The smallest gap between best and worst seat is {gap}, in {best}. The best of several is flattered by "
        "luck; durbar balance confirms a choice on fresh seeds."
    ]


def changes(compared: pd.DataFrame, baseline: str, most: int = 6) -> list[str]:
    """What clearly changed, for the first `most` variants in which anything did."""
    sentences = []
    for variant, part in tables.parts(compared[compared["p_adjusted"] < ALARM]):
        rates = part[part.index.str.endswith(WIN_RATE)]
        largest = [rates["difference"].abs().idxmax()] if len(rates) else []
        moved = []
        for name in [*largest, *part.index.drop(list(rates.index))]:
            change = words.amount(*_line(part, name, "difference", "ci_low", "ci_high"), signed=True)
            if name in largest:
                moved.append(f"{str(name).removesuffix(WIN_RATE)}'s win rate {change} points")
            else:
                moved.append(f"{str(name).replace('_', ' ')} {change}")
        sentences.append(f"{variant} against the baseline: {'; '.join(moved)}.")
    if len(sentences) > most:
        sentences[most:] = [f"Something also changes in {words.count(len(sentences) - most, 'more variant')}."]
    return sentences or [f"No variant clearly differs from the baseline, {baseline}."]


def ladder(rungs: pd.DataFrame) -> list[str]:
    sentences = []
    places, scale = (0, "Elo") if rungs.attrs["objective"] == "wins" else (None, "in mean return")
    for family, part in rungs.groupby("family"):
        budgets = part.index.get_level_values("simulations")
        if len(part) > 1 and budgets.is_unique:
            first, last = (
                words.amount(*line, signed=True, places=places)
                for line in part[["rating", "ci_low", "ci_high"]].to_numpy()[[0, -1]]
            )
            sentences.append(
                f"{family} rates {first} {scale} at {budgets[0]:,} simulations and {last} at {budgets[-1]:,}, "
                f"where {part['zero'].iloc[0]} is zero."
            )
    return sentences
