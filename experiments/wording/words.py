"""Figures as the sentences and tables show them."""

import math
from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def round_up(number: float) -> int:
    """To two figures, for a count that is only an estimate."""
    step = 10 ** max(0, math.floor(math.log10(max(number, 1))) - 1)
    return int(math.ceil(number / step) * step)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def duration(seconds: float) -> str:
    size, cluster = (1, "second") if seconds < 100 else (60, "minute") if seconds < 7200 else (3600, "hour")
    return count(max(1, round(seconds / size)), cluster)


def decimals(width: float) -> int:
    """Enough decimals for the ends of an interval this wide to differ."""
    return 1 if not 0 < width < 0.3 else min(4, 1 - math.floor(math.log10(width / 0.3)))


def percent(value: float, low: float, high: float) -> str:
    """A share with its interval: `27.1% (26.2% to 28.0%)`."""
    places = decimals(100 * (high - low))
    return f"{value:.{places}%} ({low:.{places}%} to {high:.{places}%})"


def amount(value: float, low: float, high: float, *, signed: bool = False, places: int | None = None) -> str:
    """A number with its interval: `31.4 (30.9 to 31.9)`."""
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


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
