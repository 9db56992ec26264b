"""A chart for each analysis. Each function takes the analysis's table and returns a matplotlib `Figure`."""

from durbar.experiments.analysis.plots.bars import (
    action_use,
    alpha_rank,
    forfeits,
    fortunes,
    per_game,
    point_sources,
    seats_by_variant,
    times,
    winners_and_losers,
)
from durbar.experiments.analysis.plots.canvas import save, svg
from durbar.experiments.analysis.plots.grids import cross_play, head_to_head
from durbar.experiments.analysis.plots.intervals import (
    answer,
    compare_variants,
    edges,
    fairness,
    luck,
    ratings,
    seat_advantage,
    strength,
    take_rates,
    win_rates,
    worth,
)
from durbar.experiments.analysis.plots.lines import learning_curves, score_over_time, skill_ladder, strength_by_time
from durbar.experiments.analysis.plots.panels import before_and_after, game_summary

__all__ = [
    "action_use",
    "alpha_rank",
    "answer",
    "before_and_after",
    "compare_variants",
    "cross_play",
    "edges",
    "fairness",
    "forfeits",
    "fortunes",
    "game_summary",
    "head_to_head",
    "learning_curves",
    "luck",
    "per_game",
    "point_sources",
    "ratings",
    "save",
    "score_over_time",
    "seat_advantage",
    "seats_by_variant",
    "skill_ladder",
    "strength",
    "strength_by_time",
    "svg",
    "take_rates",
    "times",
    "win_rates",
    "winners_and_losers",
    "worth",
]
