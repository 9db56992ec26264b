"""Which analyses a report holds. One that a run cannot support raises an `InputError`, and is left out."""

from contextlib import suppress
from typing import Any

import pandas as pd

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.experiments.analysis import games, moves, plots, stored, tables, words
from durbar.experiments.analysis.intervals import count_players
from durbar.experiments.analysis.matchups import alpha_rank, head_to_head
from durbar.experiments.analysis.ratings import ratings
from durbar.experiments.analysis.seats import confounded, fairness, seat_advantage, seat_verdict
from durbar.experiments.analysis.variants import compare_variants
from durbar.experiments.analysis.win_rates import forfeits, win_rates
from durbar.experiments.report import findings
from durbar.experiments.report.page import Exhibit, Page, Section
from durbar.experiments.storage.folder import SUMMARY, read_json
from durbar.experiments.storage.runs import Run

MAX_VARIANTS = 6  # that get sections of their own
MAX_LEVELS = 12  # of a factor that the seat table is split by
MAX_PAIRED = 16  # agents, for the tables that grow with their square


def build_page(run: Run) -> Page:
    results = run.results()
    played = results[~lost] if (lost := tables.forfeited(results)).any() else results
    variants = {} if played.empty else {label: rows for (label,), rows in tables.groups(played, ["variant"])}
    shown = {v.label: run.game(v.label) for v in run.variants[:MAX_VARIANTS]}
    sections = [_variants(played, next(iter(variants)))] if len(variants) > 1 else []
    recorded = run.recorded()
    for label in [label for label in shown if label in variants]:
        rows, game, baseline = variants[label], shown[label], label == next(iter(variants))
        own = [_seats(results[results["variant"] == label] if lost.any() else rows, game.seat_names), _agents(rows)]
        if baseline:
            own.append(_course(game, rows, recorded))
        else:
            del own[0].findings[1:]  # the verdict on the seats is enough
        for section in own:
            section.variant = label if len(run.variants) > 1 else ""
        sections += own
    sections += [_ladder(run, played), _forfeits(results)]

    first, config = next(iter(shown.values())), run.manifest["config"]
    count = results["game_id"].nunique()
    scope = words.count(len(variants), "variant") if len(variants) > 1 else next(iter(shown))
    names = [agent.name for agent in run.variants[0].agents]
    field = (", ".join(names) if len(names) < 5 else f"{len(names)} agents") + f" · {config['schedule']}"
    field = f"{names[0]} in every seat" if len(names) == 1 else field
    subtitle = f"{words.count(count, 'game')} · {scope} · {field} · seed {config['seed']}"
    notices = list(dict.fromkeys(game.caveat for game in shown.values() if game.caveat))
    summary = read_json(run.folder / SUMMARY) or {}
    if summary.get("status") != "finished":
        notices.append("This run has not finished. The report covers the games played so far.")
    if not variants:
        notices.append("No game has finished yet, so there is nothing to analyse.")
    if len(variants) > MAX_VARIANTS:
        notices.append(f"Only the first {MAX_VARIANTS} variants have sections of their own; durbar analyse covers all.")
    sections = [section for section in sections if section.exhibits]
    return Page(first.title, subtitle, notices, _verdicts(run, summary), sections, run.manifest)


def _verdicts(run: Run, summary: dict[str, Any]) -> list[str]:
    sentences = []
    for variant in summary.get("variants", [])[:MAX_VARIANTS] if run.manifest["config"]["stop"] else []:
        stop, label = variant["stop"], f"{variant['label']}: " * (len(run.variants) > 1)
        sentence = stop["sentence"] if stop else "The limit on games came before the stopping rule had an answer."
        if stop and stop["outcome"] != "precise":
            sentence += " A test stops when the lead looks clear, so the figures below may overstate it."
        sentences.append(label + sentence)
    return sentences


def _seats(results: pd.DataFrame, names: list[str]) -> Section:
    table = seat_advantage(results, warn=False)
    note = "Shared wins count as shares. The verdict rests on a test of the whole table, never on one seat's interval."
    named = table.rename(index=lambda seat: names[seat])
    section = Section("Seats", findings=[seat_verdict(table, names)])
    section.exhibits.append(
        Exhibit("Win rate by seat", note, named, plots.seat_advantage(table, names), hide=("p_value",))
    )
    if table["confounded"].any():
        return section

    labels = [
        name for name in games.declared_measures(results, numeric=False) if 1 < results[name].nunique() <= MAX_LEVELS
    ]
    for label in labels:
        spoken, rates = label.replace("_", " "), win_rates(results, label)
        deals = results.head(40_000).drop_duplicates(["chance_seed", "seat"])  # a block's games share their deal
        tied = confounded(deals[["seat"]].assign(agent=deals[label]))
        section.findings += findings.factor(spoken, rates, tied)
        note = "These go with the seats, so this table shows both effects together." if tied else ""
        section.exhibits.append(Exhibit(f"Win rate by {spoken}", note, rates, plots.win_rates(rates), True, ("seats",)))
    for column in [*labels, "lineup"]:
        if 1 < results[column].nunique() <= MAX_LEVELS:
            split = seat_advantage(results.drop(columns=["score", "rank"]), column, warn=False)
            note = "Each group has a test of its own, so one in twenty will fall below 0.05 by chance."
            section.exhibits.append(Exhibit(f"Seats, split by {column.replace('_', ' ')}", note, split, folded=True))
    return section


def _agents(rows: pd.DataFrame) -> Section:
    section = Section("Agents")
    if not tables.varies(rows["agent"]):
        return section
    rates = win_rates(rows).sort_values("win_rate", ascending=False, kind="stable")
    note = "Rates are per seat held, and depend on the rivals that the schedule gave each agent."
    section.exhibits.append(
        Exhibit("Win rate by agent", note, rates, plots.win_rates(rates), hide=("p_value", "seats"))
    )
    if confounded(rows):
        return section

    rated = ratings(rows)
    note = "A Luce model of who wins, allowing for seats and rivals. 400 points more means winning ten times as often."
    section.exhibits.append(Exhibit("Ratings", note, rated, plots.ratings(rated) if len(rated) > 2 else None))
    if len(rated) > MAX_PAIRED:
        section.findings.append(f"{rated.index[0]} rates highest of {len(rated)} agents; the intervals say how surely.")
        return section
    pairs = head_to_head(rows)
    section.findings.append(findings.agents(rates, rated, pairs, count_players(rows)))
    note = "Win share: the agent's part of the wins that went to either, seat for seat. Ahead: it finished higher."
    figure = plots.head_to_head(pairs) if len(rated) > 2 else None
    section.exhibits.append(Exhibit("Head to head", note, pairs, figure, folded=len(rated) > 2))
    if len(rated) > 2:
        with suppress(InputError):
            masses = alpha_rank(rows)
            note = "The share of time that each agent survives invasion by the others. It takes the win rates as exact."
            section.exhibits.append(Exhibit("Alpha-rank", note, masses, plots.alpha_rank(masses), folded=True))
    return section


def _course(game: AnyGame, rows: pd.DataFrame, recorded: pd.DataFrame) -> Section:
    period = game.period_name
    each = games.per_game(rows)
    each = each.drop(columns=[name for name in ("periods", "winning_score", "margin") if each[name].nunique() == 1])
    if not game.has_points:
        each = each.drop(columns=["periods", "winning_score", "margin"], errors="ignore")
    summary, enough = games.summarise(each), len(each) >= findings.ENOUGH_GAMES
    section = Section("How games go", findings=[findings.course(summary, period)] * enough)
    section.exhibits.append(Exhibit("Length and margin", "", summary, plots.per_game(each), hide=("games",)))

    caution = "What winners did need not be why they won."
    with suppress(InputError):
        points = games.point_sources(rows).sort_values("winners", ascending=False, kind="stable")
        section.findings += findings.sources(points) * enough
        section.exhibits.append(Exhibit("Where points come from", caution, points, plots.point_sources(points), True))
    with suppress(InputError):
        others = [name for name in games.declared_measures(rows) if not name.startswith(games.POINTS)]
        section.exhibits.append(Exhibit("The game's other measures", "", games.winners_and_losers(rows, others)))
    with suppress(InputError):
        trace = moves.trace(game, rows, recorded)
        sample = f"From {words.count(trace.choices['game_id'].nunique(), 'replayed game')}."
        use = moves.action_use(trace.choices)
        note = f"{sample} Forced moves are not counted."
        section.exhibits.append(Exhibit("Use of actions", note, use, plots.action_use(use), folded=True))
        scores, changes = moves.score_over_time(trace.standings), moves.lead_changes(trace.standings)
        note = f"{sample} A game that has ended keeps its final scores."
        section.exhibits.append(Exhibit("Score over time", note, scores, plots.score_over_time(scores, period), True))
        note = f"{sample} The lead is read at the end of each {period}. A comeback is a win after trailing at halfway."
        section.exhibits.append(
            Exhibit("Lead changes and comebacks", note, changes, hide=("games", "p5", "median", "p95"))
        )
        section.findings += [findings.comebacks(changes, period)] * enough
    return section


def _variants(rows: pd.DataFrame, baseline: str) -> Section:
    lines, compared = fairness(rows), compare_variants(rows)
    section = Section("Variants", findings=findings.fairest(lines) + findings.changes(compared, baseline))
    if not lines["confounded"].all():
        lines = lines[~lines["confounded"]]
        note = (
            "Chance alone opens a gap; the intervals allow for that. The adjusted p allows for the number of variants."
        )
        section.exhibits.append(Exhibit("Gap between best and worst seat", note, lines, plots.fairness(lines)))
    note = f"The baseline is {baseline}. Games are paired by seed. The adjusted p allows for every row of this table."
    figure = plots.compare_variants(compared)
    section.exhibits.append(Exhibit("Change from the baseline", note, compared, figure, True, ("p_value",)))
    return section


def _ladder(run: Run, rows: pd.DataFrame) -> Section:
    section = Section("Skill")
    with suppress(InputError):
        rungs = stored.skill_ladder(run, rows)
        if rungs.index.get_level_values("simulations").nunique() > 1 and not confounded(rows):
            section.findings += findings.ladder(rungs)
            section.exhibits.append(Exhibit("Strength against search budget", "", rungs, plots.skill_ladder(rungs)))
    return section


def _forfeits(results: pd.DataFrame) -> Section:
    section = Section("Forfeits")
    if tables.forfeited(results).any():
        table = forfeits(results)
        section.findings.append(
            f"{words.count(int(table['forfeited'].sum()), 'game')} ended in a forfeit. These figures leave them out, "
            "which flatters a bot that fails in bad positions."
        )
        note = "The seat tables also leave out the rest of each such block, to keep the seating even."
        section.exhibits.append(Exhibit("Forfeits by line-up", note, table))
    return section
