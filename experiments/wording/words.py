"""Figures as the sentences and tables show them."""

import math
from collections.abc import Sequence

_EXACT = 1e-5  # an interval so narrow is not shown


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def searching(simulations: int) -> str:
    return f"with {count(simulations, 'simulation')} a move" if simulations else "without search"


def round_up(number: float) -> int:
    """To two figures, for a count that is only an estimate."""
    step = 10 ** max(0, math.floor(math.log10(max(number, 1))) - 1)
    return int(math.ceil(number / step) * step)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def capital(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def duration(seconds: float) -> str:
    size, unit = (1, "second") if seconds < 100 else (60, "minute") if seconds < 7200 else (3600, "hour")
    return count(max(1, round(seconds / size)), unit)


def instant(seconds: float) -> str:
    """A short time, to two or three figures: `1.3 ms`."""
    size, unit = (1e-6, "µs") if seconds < 1e-3 else (1e-3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds / size:,.{0 if seconds >= 10 * size else 1 if seconds >= size else 2}f} {unit}"


def decimals(width: float) -> int:
    """Enough decimals for the ends of an interval this wide to differ."""
    return 1 if not 0 < width < 0.3 else min(4, 1 - math.floor(math.log10(width / 0.3)))


def percent(value: float, low: float, high: float) -> str:
    """A share with its interval: `27.1% (26.2% to 28.0%)`."""
    if high - low < _EXACT:
        return f"{value:z.2%}"
    places = decimals(100 * (high - low))
    return f"{value:.{places}%} ({low:.{places}%} to {high:.{places}%})"


def amount(value: float, low: float, high: float, *, signed: bool = False, places: int | None = None) -> str:
    """A number with its interval: `31.4 (30.9 to 31.9)`."""
    if high - low < _EXACT and places is None:
        return f"{round(value, 4):{'+' if signed else ''}z,g}"
    form = f"{'+' if signed else ''}z,.{decimals(high - low) if places is None else places}f"
    if math.isnan(value):
        return "no such games"
    if math.isinf(low) and math.isinf(high):
        return f"{value:{form}} (no bound yet)"
    if math.isinf(low) or math.isinf(high):
        return (
            f"{value:{form}} (at most {high:{form}})" if math.isinf(low) else f"{value:{form}} (at least {low:{form}})"
        )
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def outcome(objective: str, value: float, low: float, high: float) -> str:
    """What a seat or an agent gets: `wins 27.1% (26.2% to 28.0%)`, or `returns +0.31 (+0.25 to +0.37) a game`."""
    if objective == "wins":
        return f"wins {percent(value, low, high)}"
    return f"returns {amount(value, low, high, signed=True)} a game"


def swing(objective: str, value: float) -> str:
    """What one move or one roll is worth: `12%`, or in returns `0.35`."""
    return f"{value:.0%}" if objective == "wins" else f"{value:,.{2 if value < 10 else 0}f}"


def gained(objective: str, value: float, *interval: float) -> str:
    """By one move, over another: `won 5.1% (2.0% to 8.2%) more`, or `returned 0.35 more`."""
    size = (percent if objective == "wins" else amount)(value, *interval) if interval else swing(objective, value)
    return f"{'won' if objective == 'wins' else 'returned'} {size} more"


def difference(objective: str, value: float, *interval: float) -> str:
    """Between two outcomes: `3.1 (0.2 to 6.0) points of win rate`, or `0.31 in mean return`."""
    if objective == "wins":
        size = amount(100 * value, *(100 * end for end in interval)) if interval else f"{100 * value:z.1f}"
        return f"{size} points of win rate"
    if interval:
        size = amount(value, *interval, places=max(2, decimals(interval[1] - interval[0])))
    else:
        size = f"{value:z,.{4 if 0 < round(abs(value), 4) < 0.001 else 3}f}" if abs(value) < 10 else f"{value:,.1f}"
    return f"{size} in mean return"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
