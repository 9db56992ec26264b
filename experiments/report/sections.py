"""Which analyses a report holds. One that a run cannot support raises an `InputError`, and is left out."""

from contextlib import suppress
from typing import Any

import pandas as pd
import tomli_w

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.experiments.analysis import games, plots, stored, tables
from durbar.experiments.analysis.checks import NoGamesError, objective_of
from durbar.experiments.analysis.chunks import Results, Stored
from durbar.experiments.analysis.matchups import alpha_rank, head_to_head
from durbar.experiments.analysis.ratings import ratings
from durbar.experiments.analysis.seats import confounded, seat_advantage
from durbar.experiments.analysis.win_rates import forfeits, win_rates
from durbar.experiments.report import findings
from durbar.experiments.report.course import course_sections
from durbar.experiments.report.page import Exhibit, Page, Section
from durbar.experiments.report.variants import variants_section
from durbar.experiments.storage.files import DamageError
from durbar.experiments.storage.runs import Run
from durbar.experiments.wording import words
from durbar.experiments.wording.seats import seat_verdict

FIGURES = {"wins": "Win rate", "returns": "Mean return and win rate"}
RATINGS = {
    "wins": "A Luce model of who wins, allowing for seats and rivals. 400 more means winning ten times as often.",
    "returns": "Mean returns, allowing for seats and rivals. An agent 1 above another returns 1 more at one table.",
}
MAX_VARIANTS = 6  # that get sections of their own
MAX_LEVELS = 12  # of a factor that the seat table is split by
MAX_PAIRED = 16  # agents, for the tables that grow with their square
MAX_DAMAGE = 12  # files that are named


def run_page(run: Run) -> Page:
    """The results are read shard by shard, once for each table."""
    damage = run.survey()
    results = Stored(run, quiet=True)
    shown = {variant.label: run.names(variant.label) for variant in run.variants[:MAX_VARIANTS]}
    sections = _sections(results, shown)
    notices = [damage_notice(run, damage)] if damage else []
    notices += _notices(results, sections, shown)
    return Page(
        title=next(iter(shown.values())).title,
        subtitle=_subtitle(results),
        notices=notices,
        findings=_verdicts(run) if is_finished(run) else [],
        sections=sections,
        variants=run.manifest["variants"],
        versions=run.manifest["versions"],
        config=tomli_w.dumps(_given(run.manifest["config"])),
        run_id=run.run_id,
    )


def _sections(results: Stored, shown: dict[str, AnyGame]) -> list[Section]:
    if not (played := list(results.agents)):
        return []
    sections = []
    if len(played) > 1:
        with suppress(InputError):
            sections.append(variants_section(results))
    for label, game in shown.items():
        if label in played:
            sections += _of_one_variant(results.only(label), game, label == played[0])
    sections += [_ladder(results), time_section(stored.times(results)), _forfeits(results)]
    return [section for section in sections if section.exhibits]


def _subtitle(results: Stored) -> str:
    run, config = results.run, results.run.manifest["config"]
    scope = words.count(len(results.agents), "variant") if len(results.agents) > 1 else run.variants[0].label
    names = [agent.name for agent in run.variants[0].agents]
    if len(names) == 1:
        field = f"{names[0]} in every seat"
    else:
        listed = ", ".join(names) if len(names) < 5 else f"{len(names)} agents"
        field = f"{listed} · {config['schedule']}"
    return f"{words.count(run.games.total(), 'game')} · {scope} · {field} · seed {config['seed']}"


def is_finished(run: Run) -> bool:
    return run.summary.get("status") == "finished" and run.summary.get("games", 0) >= run.games.total()


def _notices(results: Stored, sections: list[Section], shown: dict[str, AnyGame]) -> list[str]:
    run = results.run
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    notices = [doubt for exhibit in exhibits for doubt in exhibit.table.attrs.get("doubts", ())]
    notices += [notice for variant in run.variants for notice in variant.notices(run.folder)][:MAX_VARIANTS]
    notices += [game.caveat for game in shown.values() if game.caveat]
    if not is_finished(run):
        notices.append("This run has not finished. The report covers the games played so far.")
    if not results.agents:
        notices.append("No game has finished yet, so there is nothing to analyse.")
    if len(results.agents) > MAX_VARIANTS:
        notices.append(f"Only the first {MAX_VARIANTS} variants have sections of their own; durbar analyse covers all.")
    return list(dict.fromkeys(notices))


def _given(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        kept = {key: inner for key, inner in value.items() if inner not in (None, {}, [])}
        return {key: inner if key == "variants" else _given(inner) for key, inner in kept.items()}  # one may be empty
    return [_given(inner) for inner in value] if isinstance(value, list) else value


def _of_one_variant(results: Stored, game: AnyGame, is_baseline: bool) -> list[Section]:
    (label,), sections = results.agents, [agents_section(results, game.players)]
    with suppress(NoGamesError):  # all were forfeited
        seats = seat_advantage(results, warn=False)
        sections.insert(0, seats_section(results, seats, game.seat_names))
        if is_baseline:
            sections += course_sections(results, game, seats)
        else:
            del sections[0].findings[1:]  # the verdict on the seats is enough
    for section in sections:
        section.variant = label if len(results.run.variants) > 1 else ""
    return sections


def damage_notice(run: Run, damage: list[DamageError]) -> str:
    named = [f"{error.path.relative_to(run.folder).as_posix()} {error.state}" for error in damage[:MAX_DAMAGE]]
    if len(damage) > MAX_DAMAGE:
        named.append(f"and so on for {len(damage) - MAX_DAMAGE:,} more files")
    return (
        f"Some of this run is damaged or missing, and is left out: {'; '.join(named)}. Run the same command again to "
        "mend it."
    )


def _verdicts(run: Run) -> list[str]:
    sentences = []
    for variant in run.summary.get("variants", [])[:MAX_VARIANTS]:
        if not (stop := variant["stop"]) and not run.manifest["config"]["stop"]:
            continue
        label = f"{variant['label']}: " if len(run.variants) > 1 else ""
        sentence = stop["sentence"] if stop else "The limit on games came before the stopping rule had an answer."
        if stop and stop["games"] < variant["games"]:
            sentence += f" That is from the first {stop['games']:,} games."
        elif stop and stop["outcome"] in ("stronger", "not_stronger"):
            sentence += " A test stops when the lead looks clear, so the figures below may overstate it."
        sentences.append(label + sentence)
    return sentences


def _sample(results: Results) -> pd.DataFrame:
    return results.sample if isinstance(results, Stored) else results


def seats_section(results: Results, table: pd.DataFrame, names: list[str]) -> Section:
    note = (
        "Shared wins count as shares, and rank 1 is first place. The verdict rests on a test of the whole table, never "
        "on one seat's interval."
    )
    named = table.rename(index=lambda seat: names[seat])
    section = Section("Seats", findings=[seat_verdict(table, names)])
    section.exhibits.append(
        Exhibit(
            f"{FIGURES[objective_of(results)]} by seat",
            note,
            named,
            plots.seat_advantage(table, names),
            hide=("p_value",),
        )
    )
    if table["confounded"].any() or "repeated" in table:
        return section

    sample = _sample(results)[~tables.forfeited(_sample(results))]
    labels = [
        name for name in games.declared_measures(results, numeric=False) if 1 < sample[name].nunique() <= MAX_LEVELS
    ]
    for label in labels:
        spoken, rates = label.replace("_", " "), win_rates(results, label, objective="wins")
        deals = sample.head(40_000).drop_duplicates(["chance_seed", "seat"])  # a block's games share their deal
        tied = confounded(deals[["seat"]].assign(agent=deals[label]))
        section.findings += findings.factor(spoken, rates, tied)
        note = f"How often a seat wins, for each of its possible {spoken}."
        if tied:
            note += " These go with the seats, so this table shows both effects together."
        section.exhibits.append(Exhibit(f"Win rate by {spoken}", note, rates, plots.win_rates(rates), True, ("seats",)))
    for column in [*labels, "lineup"]:
        if 1 < sample[column].nunique() <= MAX_LEVELS:
            split = seat_advantage(results.drop(columns=["score", "rank"]), column, warn=False, objective="wins")
            split = split.rename(index=dict(enumerate(names)), level="seat")
            note = "Each group has a test of its own, so one in twenty will fall below 0.05 by chance."
            section.exhibits.append(Exhibit(f"Seats, split by {column.replace('_', ' ')}", note, split, folded=True))
    return section


def agents_section(rows: Results, players: int) -> Section:
    section = Section("Agents")
    if not tables.varies(_sample(rows)["agent"]):
        return section
    rates = win_rates(rows)
    rates = rates.sort_values(
        "win_rate" if objective_of(rows) == "wins" else "mean_score", ascending=False, kind="stable"
    )
    note = "Rates are per seat held, and depend on the rivals that the schedule gave each agent."
    section.exhibits.append(
        Exhibit(
            f"{FIGURES[objective_of(rows)]} by agent", note, rates, plots.win_rates(rates), hide=("p_value", "seats")
        )
    )
    if confounded(_sample(rows)):
        return section

    if (rated := ratings(rows)).index.nlevels > 1:  # agents that have yet to meet
        return section
    note = RATINGS[objective_of(rows)]
    section.exhibits.append(Exhibit("Ratings", note, rated, plots.ratings(rated) if len(rated) > 2 else None))
    if len(rated) > MAX_PAIRED:
        section.findings.append(f"{rated.index[0]} rates highest of {len(rated)} agents; the intervals say how surely.")
        return section
    pairs = head_to_head(rows)
    section.findings.append(findings.agents(rates, rated, pairs, players))
    note = "Win share: the agent's part of the wins that went to either, seat for seat. Ahead: it finished higher."
    figure = plots.head_to_head(pairs) if len(rated) > 2 else None
    section.exhibits.append(Exhibit("Head to head", note, pairs, figure, folded=len(rated) > 2))
    if len(rated) > 2:
        with suppress(InputError):
            masses = alpha_rank(rows)
            note = "The share of time that each agent survives invasion by the others. It takes the win rates as exact."
            section.exhibits.append(Exhibit("Alpha-rank", note, masses, plots.alpha_rank(masses), folded=True))
    return section


def _ladder(rows: Stored) -> Section:
    section = Section("Skill")
    with suppress(InputError):
        rungs = stored.skill_ladder(rows)
        if rungs.index.get_level_values("simulations").nunique() > 1 and not confounded(rows.sample):
            section.findings += findings.ladder(rungs)
            note = "Each searching agent's rating, by its simulations for a move."
            section.exhibits.append(Exhibit("Strength against search budget", note, rungs, plots.skill_ladder(rungs)))
    return section


def time_section(times: pd.DataFrame) -> Section:
    note = (
        "Means over the moves that were timed, of which none was forced. They are of the machines that played, and "
        "are the only figures here that would not come out the same again."
    )
    figure = plots.times(times) if len(times) > 1 else None
    return Section("Time", exhibits=[Exhibit("Time for a move", note, times, figure)] if len(times) else [])


def _forfeits(results: Stored) -> Section:
    section = Section("Forfeits")
    if results.run.may_hold_forfeits and len(table := forfeits(results)):
        section.findings.append(
            f"{words.count(int(table['forfeited'].sum()), 'game')} ended in a forfeit: {table.attrs['whose']}. "
            "Among the agents each is its maker's loss, and the other figures leave them out."
        )
        note = "The seat tables also leave out the rest of each such block, to keep the seating even."
        section.exhibits.append(Exhibit("Forfeits by line-up", note, table))
    return section
