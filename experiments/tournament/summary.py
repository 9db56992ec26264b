"""What a run says when it ends: its closing tables, for a terminal and for summary.json."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from rich.console import Console

from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.analysis.seats import seat_advantage
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.storage.runs import Run
from durbar.experiments.wording import words
from durbar.experiments.wording.display import as_json, plain, say, terminal_table, with_seat_names
from durbar.experiments.wording.forfeits import forfeit_findings
from durbar.experiments.wording.seats import best_earner, seat_verdict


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
    times: pd.DataFrame

    def for_scripts(self) -> dict[str, Any]:
        return {"variants": [{key: as_json(value) for key, value in vars(v).items()} for v in self.variants]}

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
                    figures = "Win rate and mean return" if "mean_score" in table else "Win rate"
                    console.print(terminal_table(table, f"{figures} by {title} (95% interval)", ("p_value",)))
            if len(times := self.times[self.times["variant"] == variant.label]):
                spent = (f"{agent} {words.instant(cpu)}" for agent, cpu in times[["agent", "cpu_seconds"]].to_numpy())
                say(f"CPU time for a move: {', '.join(spent)}.")
            say(*variant.findings)


def summarise(run: Run, played: int, seconds: float, verdicts: dict[str, dict[str, Any]], has_rule: bool) -> Summary:
    variants = [
        _summary(run, index, verdicts.get(variant.label), has_rule) for index, variant in enumerate(run.variants)
    ]
    return Summary(played, seconds, variants, run.times())


def _summary(run: Run, index: int, stop: dict[str, Any] | None, has_rule: bool) -> VariantSummary:
    variant, games = run.variants[index], run.games[index]
    game = run.game(variant.label)
    results = Stored(run, quiet=True).only(variant.label)
    results = results.drop(columns=["score", "rank"] if results.objective == "wins" else ["rank"])
    agents = win_rates(results)
    forfeits = int(agents["forfeits"].sum()) if "forfeits" in agents else 0
    seats = seat_advantage(results, warn=False) if forfeits < games else None
    findings = [] if seats is None else [seat_verdict(seats, game.seat_names)]
    if not variant.about and (opener := game.after([]).current_player()) > 0 and not game.ruleset:
        findings.append(f"{game.seat_names[opener]} moves first.")
    if results.objective == "returns" and len(agents) > 1:
        findings.append(best_earner(agents))
    findings += [*agents.attrs["doubts"], *forfeit_findings(agents)]
    if stop and stop["games"] < games:
        findings.append(f"{stop['sentence']} That is from the first {stop['games']:,} of the {games:,} games.")
    elif stop:
        findings.append(stop["sentence"])
    elif has_rule:
        findings.append("The limit on games was reached before the stopping rule had an answer.")
    findings += variant.notices(run.folder)
    if game.caveat:
        findings.append(game.caveat)
    return VariantSummary(variant.label, games, forfeits, seats, agents, findings, stop, game.seat_names)
