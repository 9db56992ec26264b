"""advise, review, luck and worth, against values that are worked out here."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from durbar.agents import make_agent, search
from durbar.agents.networks.checkpoint import Checkpoint, describe, shapes_of
from durbar.agents.playing.appraiser import Appraiser
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game, load_position, save_position
from durbar.experiments import advise, analyse, load_results, review, run, worth
from durbar.experiments.analysis.intervals import Units
from durbar.experiments.cli.main import app
from durbar.experiments.studies.advising import paired_wins, roll_moves
from durbar.experiments.studies.luck import discounted
from durbar.experiments.studies.reviewing import review_game
from durbar.experiments.studies.valuing import _table, steadied
from tests.playing import decision_near, random_game, random_history, replayed

GAMES = "ra(players=4)", "rajas(players=4)", "maharaja"
# The others are out of suns. With 5 to come for the most suns, seat 0 is 5 behind, and the lot holds 6.
ENDING = {
    "game": "ra(players=4)",
    "epoch": 3,
    "turn": 0,
    "ra_count": 8,
    "center_sun": 10,
    "lot": {"gold": 2},
    "seats": [
        {"score": 20, "suns_up": [9], "suns_down": [13, 12]},
        {"score": 30, "suns_up": [], "suns_down": [1, 7, 11]},
        {"score": 10, "suns_up": [], "suns_down": [2, 3, 4]},
        {"score": 10, "suns_up": [], "suns_down": [5, 6, 8]},
    ],
}


def solve(state):
    """Each seat's chance to win and its lead, with the best play, by looking at everything."""
    if state.is_terminal():
        return np.array([state.returns(), state.scores()]).T + np.array(
            [1 / state.num_players(), -np.mean(state.scores())]
        )
    if state.is_chance_node():
        return sum(odds * solve(state.child(outcome)) for outcome, odds in state.chance_outcomes())
    values = (solve(state.child(action)) for action in state.legal_actions())
    return max(values, key=lambda value: tuple(value[state.current_player()].round(9)))


def ra_ending(behind):
    """The last sun in play may buy the lot at any time, and two of the six tiles left end the game."""
    seats = [{"score": 40 - behind, "suns_up": [13], "suns_down": [12, 11]}]
    seats += [
        {"score": score, "suns_up": [], "suns_down": suns}
        for score, suns in ((40, [1, 6, 10]), (9, [2, 3, 4]), (9, [5, 7, 8]))
    ]
    bag = {"ra": 2, "gold": 2, "god": 1, "funeral": 1}
    return load_position(
        {"game": "ra(players=4)", "epoch": 3, "turn": 0, "ra_count": 8, "bag": bag, "lot": {"gold": 1}, "seats": seats}
    )


def ending(spec, seed, back):
    """Of a close game between heuristics."""
    game, seats = load_game(spec), np.zeros((1, 4), int)
    heuristic = load_agent("heuristic(version=1)", game)
    return replayed(
        game, play_games(game.ruleset, [heuristic.player], seats, np.array([seed]), seats, record=1).actions[0][:-back]
    )


ENDINGS = [partial(ra_ending, behind) for behind in (7, 10, 13)]
ENDINGS += [partial(ending, "rajas(players=4)", *place) for place in [(25, 3), (33, 9), (218, 6)]]
ENDINGS += [partial(ending, "maharaja", *place) for place in [(2, 4), (151, 4), (213, 6)]]


@pytest.mark.parametrize("make", ENDINGS, ids=lambda make: str(make.args))
def test_advice_agrees_with_solved_endings(make):
    state = make()
    exact = pd.Series(
        {action: solve(state.child(action))[state.current_player(), 0] for action in state.legal_actions()}
    )
    assert exact.max() - exact.min() > 0.05 and exact[advise(state)["action"].iloc[0]] == pytest.approx(exact.max())
    table = advise(state, rollouts=600).set_index("action").assign(exact=exact)
    assert table["exact"].iloc[0] == pytest.approx(exact.max())
    assert table["exact"].between(table["ci_low"] - 1e-9, table["ci_high"] + 1e-9).all(), table


def test_rollouts_cover_the_value_of_a_solved_ending():
    """After its last chance to stand or retreat, nothing but dice is left."""
    state = ending("maharaja", 2, 4)
    seat, actions, net = state.current_player(), state.legal_actions(), load_agent("net", state.get_game())
    for action, estimate in zip(
        actions, paired_wins(roll_moves(net, state.position, actions, 2000, 0), seat), strict=True
    ):
        low, high = estimate.interval(0.99)
        assert low <= solve(state.child(action))[seat, 0] <= high < low + 0.07


def test_rollouts_give_the_gap_and_the_lead():
    """Everybody loses 5 for having no civilization, and seat 2 loses 5 more for the fewest suns."""
    state = load_position(ENDING)
    table = advise(state, rollouts=500)
    ra = dict(state.child(state.string_to_action("draw")).chance_outcomes())[22]
    assert table.index.tolist() == ["invoke", "draw"] and table.loc["invoke", "turn"] == "invoke, bid 9"
    assert table.loc["invoke", ["win", "lead"]].tolist() == [1, 26 - (26 + 25 + 0 + 5) / 4]
    assert table.loc["draw", "gap_high"] >= ra and "'invoke' is the best move" in table.attrs["findings"][0]
    assert "cannot tell it from" in advise(state, rollouts=3).attrs["findings"][0]


@pytest.mark.parametrize(
    "agent", ["random", "heuristic", "flat_mc", "mcts", "net(version=1)", "net", "net(ban=invoke)"]
)
def test_every_agent_gives_what_it_has(agent):
    state = decision_near(load_game("ra(players=4)"), 0.5)
    table, (policy, action) = advise(state, agent), make_agent(agent, state.get_game()).step_with_policy(state)
    assert sorted(table["action"]) == state.legal_actions() and table["prior"].sum() == pytest.approx(1)
    assert table["win"].notna().any() == (agent in ("flat_mc", "mcts", "net(version=1)", "net"))
    assert table["lead"].notna().any() == (agent in ("net(version=1)", "net"))
    assert dict(policy)[action] == (1 / len(table) if agent == "random" else 1)


def test_a_turn_of_several_decisions_is_shown_whole():
    states = (state for state in random_game(load_game("rajas(players=4)"), 1) if state.current_player() >= 0)
    table = advise(next(state for state in states if 0 in state.legal_actions()))
    words = [step.split()[0] for step in table.loc["quarry", "turn"].split(", ")]
    assert [word for word in dict.fromkeys(words) if word[0] != "["][:5] == ["quarry", "tile", "pay", "cell", "roads"]


@pytest.mark.parametrize("evaluator", ["net", "net(version=1)"])
def test_search_takes_the_shipped_network(evaluator):
    state = load_position(ENDING)
    found = search([state], evaluator, simulations=64)
    assert found.actions.tolist() == [state.string_to_action("invoke")] and found.policies.sum() == pytest.approx(1)


def test_advice_is_refused_where_nobody_moves():
    with pytest.raises(InputError, match="chance is next"):
        advise(load_game("ra").new_initial_state())
    with pytest.raises(InputError, match="rollouts"):
        advise(load_position(ENDING), rollouts=-1)


def test_review_confirms_a_thrown_game_and_credits_the_luck():
    state = load_position(ENDING)
    actions = [state.string_to_action("draw"), 22]  # and a Ra tile comes
    table = review_game(state.get_game(), actions, rollouts=500)
    assert table[["seat", "action", "best"]].values.tolist() == [[0, "draw", "invoke"], [-1, "tile ra", ""]]
    assert table["blunder"].tolist() == [True, False] and table.loc[1, "loss"] == pytest.approx(
        1 - table.loc[1, "win_0"]
    )
    assert table.loc[2, ["win_0", "win_1", "lucky_seat"]].tolist() == [0, 1, 1]
    assert table.loc[2, "luck"] == pytest.approx(table.loc[1, "win_0"], abs=1e-3)
    assert not review_game(state.get_game(), actions, rollouts=0)["blunder"].any()


def test_the_random_seat_gives_the_most_points_away(tmp_path):
    config = {"game": "ra(players=4)", "agents": ["random", "heuristic"], "schedule": "gauntlet", "games": 4}
    results = run(config, tmp_path, workers=0)
    for game_id, rows in results.groupby("game_id"):
        table = review(tmp_path, int(game_id), rollouts=0)
        assert table.filter(like="win_").sum(axis=1).tolist() == pytest.approx([1] * len(table), abs=1e-4)
        assert table.filter(like="win_").iloc[-1].tolist() == rows["win"].tolist() and (table["loss"] >= 0).all()
        given, is_random = np.array(table.attrs["seats"]["points_given_away"]), (rows["agent"] == "random").to_numpy()
        assert given[is_random].item() > given[~is_random].max()


def test_a_chance_that_a_turn_keeps_open_is_charged_only_once():
    """Two losses in one turn cannot overlap: what the earlier move left is at least what the later one had."""
    game = load_game("maharaja(last_turn=3)")
    state, bot, random = game.new_initial_state(), make_agent("net(simulations=0)", game), np.random.default_rng(0)
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state))
    table = review_game(game, state.history(), rollouts=0)
    table["turn"] = (table["seat"] != table["seat"].shift()).cumsum()
    lost = table[table["loss"] > 0]
    left = pd.Series([row[f"win_{row['seat']}"] for _, row in lost.iterrows()], lost.index)
    next_had = (left + lost["loss"]).groupby(lost["turn"]).shift(-1).dropna()
    assert len(next_had) >= 3 and (left[next_had.index] >= next_had - 1e-9).all()


def test_luck_has_a_mean_of_zero_for_a_judge_of_nonsense(saved):
    """Over every outcome of one draw, weighted by its odds, exactly."""
    state, random = decision_near(load_game("ra(players=4)"), 0.4), np.random.default_rng(0)
    while not state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    ruleset = state.get_game().ruleset
    towers = [
        [(random.normal(size=shape), np.zeros(shape[1])) for shape in tower] for tower in shapes_of(ruleset, [8], [8])
    ]
    judge = Appraiser(
        load_agent(f"net(path={saved(Checkpoint(describe(ruleset, features=1), *towers))})", state.get_game())
    )
    outcomes, odds = zip(*state.chance_outcomes(), strict=True)
    brought = np.array([judge.luck(state.position.state, np.array([outcome]), 0) for outcome in outcomes])
    assert np.abs(brought).max() > 0.05 and np.array(odds) @ brought == pytest.approx(np.zeros(4), abs=1e-9)


def test_adjusted_win_rates_are_narrower(tmp_path):
    run({"game": "ra(players=4)", "agents": ["heuristic"], "games": 150}, tmp_path, workers=0)
    table = analyse(tmp_path, "luck")
    assert table["win_rate"].tolist() == pytest.approx(load_results(tmp_path).groupby("seat")["win"].mean().tolist())
    assert table["adjusted"].sum() == pytest.approx(1, abs=1e-4) and table["worth"].sum() > 1.3 * 4 * 150


@pytest.mark.parametrize("spec", GAMES)
def test_a_ban_is_kept_wherever_there_is_another_move(spec):
    game = load_game(spec)
    levers, history = game.ruleset.levers, random_history(game, 2)
    patterns = {"invoke": "invoke", "quarry": "quarry", "terrace": "terrace .*", "flip": "pay .* as .", "lead": "lead"}
    for ban in set(levers.bans) & set(patterns):
        bots, state, met = (
            [make_agent(f"{name}(ban={ban})", game) for name in ("random", "heuristic")],
            game.new_initial_state(),
            0,
        )
        for action in history:
            allowed = [
                move for move in state.legal_actions() if not re.fullmatch(patterns[ban], state.action_to_string(move))
            ]
            if state.current_player() >= 0 and 0 < len(allowed) < len(state.legal_actions()):
                met += 1
                assert all(bot.step(state) in allowed for bot in bots)
            state.apply_action(action)
        assert met
    with pytest.raises(InputError, match="unknown ban"):
        make_agent("heuristic(ban=thinking)", game)


def test_gold_is_worth_its_three_points_and_the_study_resumes(tmp_path):
    table = worth("ra(players=4)", tmp_path, "heuristic", games=200, workers=0).set_index(["kind", "thing", "period"])
    assert len(table) == 3 * 22 + 4 and (table["games"] <= 200).all()
    assert (
        table.loc["gift", "gold", 3]["points"] == pytest.approx(3, abs=1.5)
        and table.loc["ban", "invoke", 0]["points"] < 0
    )
    assert "Epoch 2" in (tmp_path / "report.html").read_text()
    (damaged := tmp_path / "pairs" / "000001.parquet").write_bytes(damaged.read_bytes()[:-200])
    again = worth("ra(players=4)", tmp_path, "heuristic", games=200, workers=0)
    pd.testing.assert_frame_equal(again.set_index(["kind", "thing", "period"]), table)


def test_luck_is_discounted_by_the_judges_errors_and_no_game_has_a_say_in_its_own():
    random, games = np.random.default_rng(5), 20_000
    true, units = random.uniform(-0.4, 0.4, games), Units(pd.DataFrame({"chance_seed": np.arange(games)}))
    wins, judged = random.binomial(1, 0.5 + true).astype(float), true + 2 * random.uniform(-0.4, 0.4, games)
    assert discounted(judged, wins, units) / judged == pytest.approx(1 / (1 + 2**2), abs=0.02)
    swapped = np.concatenate([1 - wins[:1], wins[1:]])
    assert discounted(judged, swapped, units)[0] == pytest.approx(discounted(judged, wins, units)[0], rel=1e-5)


def test_of_many_gifts_that_do_nothing_none_is_called_harmful():
    random, things, games = np.random.default_rng(2), 300, 200
    pairs = pd.DataFrame({"kind": "gift", "thing": np.arange(things).repeat(games), "period": 1})
    odds = np.where(pairs["thing"] == 0, 0.1, 0.5)  # only the first does harm
    pairs = pairs.assign(win=random.binomial(1, odds) - 0.5, points=0.0, win_control=0.0, points_control=0.0)
    table = _table(pairs, players=2)
    assert (table["ci_high"] < 0).sum() > 1 and table["thing"][table["flag"] == "harmful"].tolist() == [0]


def test_other_plain_games_stand_in_for_a_twin_that_tells_nothing():
    random, games = np.random.default_rng(3), 40_000
    changed, twin, others = random.binomial(1, 0.35, games), *random.binomial([[1], [4]], 0.25, (2, games))
    control = twin - others / 4
    change = steadied(changed - twin, control)
    assert change.mean() == pytest.approx(0.1, abs=0.008)
    assert change.var() == pytest.approx(0.35 * 0.65 + 0.25 * 0.75 / 5, rel=0.03)  # against the mean of all five
    assert not steadied(np.zeros(games), control).any()  # what changes no game is worth exactly nothing


@pytest.mark.parametrize(("spec", "thing"), [("rajas(players=2)", "fame"), ("maharaja(last_turn=4)", "Aryans-2 army")])
def test_the_other_games_have_gifts_and_bans(tmp_path, spec, thing):
    table = worth(spec, tmp_path, "heuristic", games=50, workers=0)
    assert thing in set(table["thing"]) and set(table["thing"][table["kind"] == "ban"]) == set(
        load_game(spec).ruleset.levers.bans
    )
    assert table["points"][table["thing"] == thing].mean() > 0 and "stand-in" in table.attrs["findings"][-1]


def test_the_commands_print_their_findings(tmp_path):
    def durbar(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0
        return result.output

    save_position(load_position(ENDING), tmp_path / "table.toml")
    assert "'invoke' is the best move" in durbar("advise", tmp_path / "table.toml", "--rollouts", 200)
    run({"game": "ra(players=4)", "agents": ["heuristic"], "games": 8}, tmp_path / "run", workers=0)
    assert "was lucky for Seat" in durbar(
        "review", tmp_path / "run", 3, "--agent", "net(simulations=8)", "--rollouts", 10
    )
    assert 'id="graph"' in (tmp_path / "run" / "review-3.html").read_text()
    assert "these 8 games are worth" in durbar("analyse", tmp_path / "run", "luck")
