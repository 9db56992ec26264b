"""Tournaments, their stored results, and the analyses of them."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that the command line and workers do not wait for pandas.
_HOMES = {
    "run": "tournament.runner",
    "load_results": "storage.runs",
    "load_table": "storage.runs",
    "train": "training",
    "adapt": "training.adapting",
    "export_self_play": "training.export",
    "tune": "studies.tuning",
    "BotError": "errors",
    "InterruptedRunError": "errors",
    "seat_advantage": "analysis.seats",
    "fairness": "analysis.seats",
    "win_rates": "analysis.win_rates",
    "ratings": "analysis.ratings",
    "skill_ladder": "analysis.ratings",
    "head_to_head": "analysis.matchups",
    "alpha_rank": "analysis.matchups",
    "compare_variants": "analysis.variants",
    "game_summary": "analysis.games",
    "point_sources": "analysis.games",
    "winners_and_losers": "analysis.games",
    "analyse": "strategy.analysing",
    "write_report": "report",
    "assess": "studies.assessment",
    "exploit": "studies.exploiting",
    "check": "studies.checking",
    "advise": "strategy.advising",
    "review": "strategy.reviewing",
    "worth": "studies.valuing",
    "balance": "studies.balancing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
