"""What a run says when it ends: its closing tables, for a terminal and for summary.json."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd
from rich.console import Console

from durbar.experiments.analysis import tables, words
from durbar.experiments.analysis.display import plain, terminal_table
from durbar.experiments.analysis.seats import seat_advantage, seat_verdict
from durbar.experiments.analysis.tally import tally
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.storage.runs import Run
from durbar.experiments.tournament.experiment import Experiment


@dataclass
class VariantSummary:
    label: str
    games: int
    forfeits: int
    seats: pd.DataFrame | None  # None if no game was finished
    agents: pd.DataFrame | None
    findings: list[str]
    stop: dict[str, Any] | None


@dataclass
class Summary:
    played: int
    seconds: float
    variants: list[VariantSummary]

    def for_scripts(self) -> dict[str, Any]:
        def plain_data(value: Any) -> Any:
            is_table = isinstance(value, pd.DataFrame)
            return json.loads(value.reset_index().to_json(orient="records", double_precision=15)) if is_table else value

        return {"variants": [{key: plain_data(value) for key, value in vars(v).items()} for v in self.variants]}

    def show(self, console: Console) -> None:
        if self.played:
            console.print(f"Played {words.count(self.played, 'game')} in {self.seconds:,.1f} s.", highlight=False)
        else:
            console.print("Nothing was left to play.")
        for variant in self.variants:
            console.print()
            console.print(plain(f"{variant.label}: {words.count(variant.games, 'game')}"), style="bold")
            for title, table in ("seat", variant.seats), ("agent", variant.agents):
                if table is not None:
                    hidden = "p_value", "confounded", "blocks"
                    console.print(terminal_table(table, f"Win rate by {title} (95% interval)", hidden))
            for finding in variant.findings:
                console.print(plain(finding))


def summarise(run: Run, played: int, seconds: float, verdicts: dict[str, dict[str, Any]]) -> Summary:
    variants, experiment = [], Experiment.of(run)
    for index, variant in enumerate(run.variants):
        rows, game = tally(run, index, experiment.schedule(index).cycle), run.game(variant.label)
        first_seat = (rows["seat"] == 0).to_numpy()
        games, forfeits = tables.count(rows, first_seat), tables.count(rows, first_seat & tables.forfeited(rows))
        summary = VariantSummary(variant.label, games, forfeits, None, None, [], verdicts.get(variant.label))
        if forfeits < games:
            summary.seats, summary.agents = seat_advantage(rows, warn=False), win_rates(rows)
            summary.findings.append(seat_verdict(summary.seats, game.seat_names))
        if forfeits:
            summary.findings.append(
                f"Left out as forfeited: {words.count(forfeits, 'game')}. The faults table says why."
            )
        if run.manifest["config"]["stop"]:
            undecided = "The limit on games was reached before the stopping rule had an answer."
            summary.findings.append(summary.stop["sentence"] if summary.stop else undecided)
        if game.caveat:
            summary.findings.append(game.caveat)
        variants.append(summary)
    return Summary(played, seconds, variants)
