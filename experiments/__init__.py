"""Tournaments, their stored results, and the analyses of them."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported on first use, so that the command line and workers do not wait for pandas.
_HOMES = {
    "run": "tournament.runner",
    "calibrate": "tournament.calibrating",
    "status": "report.overview",
    "league": "leaderboard.standings",
    "load_results": "storage.runs",
    "load_table": "storage.runs",
    "train": "training",
    "load_trainings": "report.trainings",
    "adapt": "training.adapting",
    "export_self_play": "training.export",
    "tune": "studies.tuning",
    "BotError": "errors",
    "InterruptedRunError": "errors",
    "seat_advantage": "analysis.seats",
    "fairness": "analysis.seats",
    "win_rates": "analysis.win_rates",
    "ratings": "analysis.ratings",
    "skill_ladder": "analysis.skill",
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
    "compare": "studies.comparing",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from durbar.experiments.analysis.games import game_summary as game_summary
    from durbar.experiments.analysis.games import point_sources as point_sources
    from durbar.experiments.analysis.games import winners_and_losers as winners_and_losers
    from durbar.experiments.analysis.matchups import alpha_rank as alpha_rank
    from durbar.experiments.analysis.matchups import head_to_head as head_to_head
    from durbar.experiments.analysis.ratings import ratings as ratings
    from durbar.experiments.analysis.seats import fairness as fairness
    from durbar.experiments.analysis.seats import seat_advantage as seat_advantage
    from durbar.experiments.analysis.skill import skill_ladder as skill_ladder
    from durbar.experiments.analysis.variants import compare_variants as compare_variants
    from durbar.experiments.analysis.win_rates import win_rates as win_rates
    from durbar.experiments.errors import BotError as BotError
    from durbar.experiments.errors import InterruptedRunError as InterruptedRunError
    from durbar.experiments.leaderboard.standings import league as league
    from durbar.experiments.report import write_report as write_report
    from durbar.experiments.report.overview import status as status
    from durbar.experiments.report.trainings import load_trainings as load_trainings
    from durbar.experiments.storage.runs import load_results as load_results
    from durbar.experiments.storage.runs import load_table as load_table
    from durbar.experiments.strategy.advising import advise as advise
    from durbar.experiments.strategy.analysing import analyse as analyse
    from durbar.experiments.strategy.reviewing import review as review
    from durbar.experiments.studies.assessment import assess as assess
    from durbar.experiments.studies.balancing import balance as balance
    from durbar.experiments.studies.checking import check as check
    from durbar.experiments.studies.comparing import compare as compare
    from durbar.experiments.studies.exploiting import exploit as exploit
    from durbar.experiments.studies.tuning import tune as tune
    from durbar.experiments.studies.valuing import worth as worth
    from durbar.experiments.tournament.calibrating import calibrate as calibrate
    from durbar.experiments.tournament.runner import run as run
    from durbar.experiments.training import train as train
    from durbar.experiments.training.adapting import adapt as adapt
    from durbar.experiments.training.export import export_self_play as export_self_play
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
