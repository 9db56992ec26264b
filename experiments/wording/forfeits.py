"""Whose the forfeits were."""

from collections import Counter

import pandas as pd

from durbar.experiments.analysis.win_rates import whose
from durbar.experiments.wording import words


def forfeit_findings(table: pd.DataFrame) -> list[str]:
    """Whose the forfeits were, in the results behind any analysis."""
    if not (makers := Counter[str](table.attrs.get("forfeits", {}))):
        return []
    return [
        f"{words.count(makers.total(), 'game')} ended in a forfeit: {whose(makers)}. Among the agents each is its "
        "maker's loss, and the other figures leave them out. The faults table says why."
    ]
