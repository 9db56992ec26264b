"""What a run says when it ends: its closing tables, for a terminal and for summary.json."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd
from rich.console import Console

from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.analysis.seats import seat_advantage
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.storage.runs import Run
from durbar.experiments.wording import words
from durbar.experiments.wording.display import plain, say, terminal_table, with_seat_names
from durbar.experiments.wording.forfeits import forfeit_findings
from durbar.experiments.wording.seats import seat_verdict


@dataclass
class VariantSummary:
    label: str
    games: int
    forfeits: int
    seats: pd.DataFrame | None  # None if no game was finished
    agents: pd.DataFrame
    findings: list[str]
    stop: dict[str, Any] | None
    seat_names: list[str]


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
            seats = None if variant.seats is None else with_seat_names(variant.seats, variant.seat_names)
            for title, table in ("seat", seats), ("agent", variant.agents):
                if table is not None:
                    hidden = "p_value", "confounded", "repeated", "blocks"
                    console.print(terminal_table(table, f"Win rate by {title} (95% interval)", hidden))
            say(*variant.findings)


def summarise(run: Run, played: int, seconds: float, verdicts: dict[str, dict[str, Any]], has_rule: bool) -> Summary:
    variants = []
    for index, variant in enumerate(run.variants):
        wins = Stored(run, quiet=True).only(variant.label).drop(columns=["score", "rank"])
        game, games, agents = run.game(variant.label), run.games[index], win_rates(wins)
        forfeits = int(agents["forfeits"].sum()) if "forfeits" in agents else 0
        seats = seat_advantage(wins, warn=False) if forfeits < games else None
        findings = [] if seats is None else [seat_verdict(seats, game.seat_names)]
        findings += [*agents.attrs["doubts"], *forfeit_findings(agents)]
        if stop := verdicts.get(variant.label):
            part = f" That is from the first {stop['games']:,} of the {games:,} games." * (stop["games"] < games)
            findings.append(stop["sentence"] + part)
        elif has_rule:
            findings.append("The limit on games was reached before the stopping rule had an answer.")
        findings += [*variant.notices(run.folder), *[game.caveat] * bool(game.caveat)]
        variants.append(VariantSummary(variant.label, games, forfeits, seats, agents, findings, stop, game.seat_names))
    return Summary(played, seconds, variants)
