"""Networks that read a game's features: their forward pass, and how they look ahead."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from durbar.agents.networks.checkpoint import Checkpoint, describe, feature_shapes, features_of, load_checkpoint
from durbar.agents.networks.lookahead import choose, evaluate_turn, look_ahead
from durbar.agents.networks.records import Memory, feature_network
from durbar.agents.playing.selfplay import Opponent, Style, self_play
from durbar.agents.playing.selfplay.examples import make_choices, make_turns
from durbar.agents.registry import load_agent
from durbar.agents.searches.halving import Halving, eliminate
from durbar.agents.searches.leaf import LEADS, Leaf
from durbar.engine import InputError, load_game
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import address_of
from durbar.engine.games import any_game
from durbar.engine.ra.state import RA
from durbar.experiments import run, win_rates
from durbar.experiments.training.features.losses import evaluate_turns, rate_choices
from tests.engine.ra.table import table
from tests.playing import decision_near

GAMES = "ra(players=2)", "ra(players=5)", "rajas(players=3,navaratnas=true,ganga=true)", "maharaja(last_turn=8)"
STYLE = Style(simulations=4, keep=0.3, turns=0.5, candidates=3, noise=1, blunders=0.2, trace=0.5, search_always=True)


def network_for(game, scale=1.0, **search):
    random, shapes = np.random.default_rng(0), feature_shapes(features_of(game.ruleset), [70, 20, 9], [130, 5])
    towers = [
        [
            (random.normal(0, scale / rows**0.5, (rows, width)), random.normal(0, scale / 4, width))
            for rows, width in tower
        ]
        for tower in shapes
    ]
    towers = [[tuple(map(np.float32, layer)) for layer in layers] for layers in towers]
    return Checkpoint(describe(any_game(game), features=1, lead_scale=10, search=search), *towers)


def state_at(position):
    state = load_game(position.ruleset.spec).new_initial_state()
    state.position = position
    return state


def moves_after_search(agent, state):
    choice = agent.bot(state.current_player(), 1).step(state)
    search = agent.search.record
    moves = list(search.candidates)[: search.count]
    return state.position.string(choice), {state.position.string(move.action): move for move in moves}


@pytest.mark.parametrize("spec", GAMES)
def test_both_towers_equal_the_jax_forward_pass(spec):
    game, memory = load_game(spec), Memory()
    seats, checkpoint, rival = game.num_players(), network_for(game), load_agent("heuristic", game)
    league = {"opponents": [Opponent(rival)]}
    positions, _ = self_play(game.ruleset, checkpoint, replace(STYLE, opponent_share=0.7), seed=1, games=4, **league)
    network, is_turn = feature_network(game.ruleset, checkpoint, memory.keep), positions.samples["teaches_values"]
    assert positions.samples["fixed_seats"].any()
    places = np.flatnonzero(is_turn)
    log_wins, leads = map(np.asarray, evaluate_turns(checkpoint.layers, make_turns(network, positions, places)))
    for index, place in enumerate(places):
        network.fixed_seats = int(positions.samples["fixed_seats"][place])
        evaluate_turn(network, leaf := Leaf(state=address_of(positions.states[place])))
        assert leaf.values[:seats] == pytest.approx(np.exp(log_wins[index]), abs=1e-3)
        assert leaf.values[LEADS : LEADS + seats] == pytest.approx(leads[index], abs=1e-3)
    places = np.flatnonzero(~is_turn)
    log_policy = np.asarray(rate_choices(checkpoint.policy, make_choices(network, positions, places, 3)))
    for index, place in enumerate(places):
        actions = Position(game.ruleset, positions.states[place].tobytes()).choices()
        look_ahead(
            network, leaf := Leaf(state=address_of(positions.states[place]), actions=actions, count=len(actions))
        )
        compared = np.array(leaf.priors[: len(actions)])[positions.policies[place, : len(actions)] > 0]
        assert compared / compared.sum() == pytest.approx(np.exp(log_policy[index, : len(compared)]), abs=1e-3)


def test_turns_are_taught_by_the_turns_after_them():
    game = load_game("ra(players=3)")
    samples = self_play(game.ruleset, network_for(game), STYLE, seed=1, games=1)[0].samples
    turns = samples[samples["teaches_values"]]
    for row in 0, len(turns) // 2, len(turns) - 1:
        later = turns["searched"][row + 1 :]
        expected = 0.5 ** np.arange(1, len(later) + 1) @ later + 0.5 ** len(later) * turns["outcome"][row]
        assert turns["target"][row] == pytest.approx(expected, abs=1e-4)


def test_a_league_teaches_only_the_networks_own_decisions():
    game = load_game("ra(players=4)")
    rival = load_agent("heuristic", game)
    league = {"opponents": [Opponent(rival)]}
    samples = self_play(game.ruleset, network_for(game), replace(STYLE, opponent_share=1), 1, games=40, **league)[
        0
    ].samples
    decisions = samples[~samples["teaches_values"]]
    assert (
        set(decisions["mover"]) == {0, 1, 2, 3} and (decisions["fixed_seats"] == 15 - (1 << decisions["mover"])).all()
    )


@pytest.mark.parametrize("spec", GAMES[2:])
def test_a_blank_network_plays_as_the_heuristic(saved, spec):
    game = load_game(spec)
    net, heuristic = (
        load_agent(f"net(path={saved(network_for(game, 0))},simulations=0)", game),
        load_agent("heuristic(version=1)", game),
    )
    for state in (decision_near(game, share) for share in np.linspace(0, 0.9, 12)):
        assert net.bot(0, 0).step(state) == heuristic.bot(0, 0).step(state)


def test_search_finds_the_winning_bid_and_the_exact_result(saved):
    """The last sun in play buys 6 points of gold, and ends the game 2 ahead. The lot is lost if nobody bids."""
    position = table(2, epoch=3, lot="gold gold")
    for seat, (up, down, score) in enumerate([(1 << 9, 1 << 2, 20), (0, 1 << 3, 24)]):
        player = position.state.players[seat]
        player.suns_up, player.suns_down, player.score, player.sun_total = up, down, score, 10 + 8 * (seat == 0)
    position.state.active, position.state.lot_size = 1, 8
    position = Position(position.ruleset, position.state)
    position.play("invoke")
    game = load_game("ra(players=2)")
    agent = load_agent(f"net(path={saved(network_for(game, 0))},simulations=8,sharpness=100,certainty=1)", game)
    choice, moves = moves_after_search(agent, state_at(position))
    assert choice == "bid 9" and moves["bid 9"].values[:2] == [1, 0]
    assert moves["bid 9"].values[LEADS] == pytest.approx(1 / 10) and [move.visits for move in moves.values()] == [4, 4]


def test_sixteen_rounds_meet_the_odds_to_a_sixteenth():
    """A Ra tile ends the game, and nothing else does."""
    position, memory = table(2, epoch=3, ra_count=5), Memory()
    network = feature_network(position.ruleset, network_for(load_game("ra(players=2)"), 0), memory.keep)
    drawing = Position(position.ruleset, position.state)
    drawing.play("draw")
    odds = dict(drawing.chance_outcomes())[RA]
    for luck in range(20):
        ends = Counter()
        for trial in range(16):
            room = Position(drawing.ruleset, drawing.state)
            asked = {"root": address_of(position.state), "mover": -1, "needs_values": True}
            look_ahead(network, Leaf(state=address_of(room.state), seed=luck, trial=trial, **asked))
            ends[room.state.ra_count] += 1
        assert abs(ends[6] / 16 - odds) <= 1 / 16


def test_halving_drops_those_behind_and_keeps_to_its_budget(saved):
    game = load_game("rajas(players=3)")
    path = saved(network_for(game, 0.3))
    racing, even = (load_agent(f"net(path={path},simulations=64,certainty={c})", game) for c in (0.9999, 1))
    states = [
        state for share in np.linspace(0, 0.9, 30) if len((state := decision_near(game, share)).legal_actions()) > 7
    ]
    for state in states[:4]:
        assert sorted(move.visits for move in moves_after_search(even, state)[1].values())[-8:] == [8] * 8
        choice, moves = moves_after_search(racing, state)
        visits = [move.visits for move in moves.values()]
        assert sum(visits) <= 64 and moves[choice].visits == max(visits) and sum(count > 0 for count in visits) <= 8
    assert states


@pytest.mark.parametrize(("error", "rounds"), [(4.5, 10), (9, 20), (2.25, 5)])
def test_thrift_gives_a_tie_rounds_in_proportion_to_their_error(error, rounds):
    def left_after(played):
        search = Halving(window=3, thrift=0.1, count=2, rounds=played, squares=7 * error**2, freedom=7)
        for index, score in enumerate([0, -0.01]):
            search.candidates[index].is_in, search.candidates[index].score = True, score
        return eliminate(search, 8)

    assert [left_after(rounds - 1), left_after(rounds)] == [2, 1]


@pytest.mark.parametrize(("thrift", "sharpnesses"), [(0.2, [300, 300, 200, 150]), (0, [300] * 4)])
def test_a_thrifty_search_is_less_sharp_on_longer_playouts(saved, thrift, sharpnesses):
    game = load_game(GAMES[0])
    path = saved(network_for(game, simulations=100, thrift=thrift, sharpness=300))
    agents = [load_agent(f"net(path={path},simulations={count})", game) for count in (50, 100, 150, 400)]
    assert [agent.search.record.sharpness for agent in agents] == sharpnesses


@pytest.mark.long
def test_more_search_does_not_make_the_shipped_network_worse(tmp_path):
    agents = ["net(simulations=400)", "net(simulations=100)"]
    results = run({"game": "rajas(players=2)", "agents": agents, "games": 400, "seed": 77}, tmp_path, workers=0)
    assert win_rates(results).loc[agents[0], "win_rate"] > 0.45


def test_a_greater_budget_is_spent_with_less_thrift_and_none_is_remembered(saved):
    game = load_game("ra")
    path = saved(network_for(game, simulations=100, thrift=0.2))
    for given, thrift in {"simulations=50": 0.2, "simulations=400": 0.05, "thrift=0": 0}.items():
        assert load_agent(load_agent(f"net(path={path},{given})", game).spec, game).search.record.thrift == thrift


def test_a_network_knows_its_own_variant_and_no_other(saved):
    game = load_game("ra(players=4)")
    path, changed = saved(network_for(game)), dict(game.ruleset.component_table)
    changed["scoring"] = changed["scoring"] | {"gold": -6}
    for spec in f"net(path={path})", "net(version=1)":
        assert load_agent(spec, load_game("ra(players=4,head_start_1=3)")).knows_variant
        assert load_agent(spec, load_game("ra(players=4)", {"components": game.ruleset.component_table})).knows_variant
        assert not load_agent(spec, load_game("ra(players=4,track_size=7)")).knows_variant
        assert not load_agent(spec, load_game("ra(players=4)", {"components": changed})).knows_variant


def test_a_file_keeps_both_towers_and_names_features_that_have_changed(saved):
    game = load_game("ra")
    network = network_for(game, horizon=3)
    loaded = load_checkpoint(saved(network), any_game(game))
    assert loaded.description == network.description and np.array_equal(loaded.policy[1][0], network.policy[1][0])
    later = replace(network, description=network.description.model_copy(update={"features": 2}))
    with pytest.raises(InputError, match="version 2 of the features"):
        load_checkpoint(saved(later), any_game(game))
    for name in "horizon", "temperature", "thrift":
        with pytest.raises(InputError, match=f"{name} has no effect"):
            load_agent(f"net(version=1,{name}=2)", game)


@pytest.mark.parametrize(
    ("given", "playouts"),
    [
        ("simulations=0", (3, 0)),
        ("simulations=200", (3, 0)),
        ("simulations=800", (6, 1)),
        ("simulations=3200", (12, 1)),
        ("simulations=800,horizon=2,temperature=0", (2, 0)),
    ],
)
def test_four_times_a_networks_own_simulations_look_twice_as_far_and_at_other_replies(saved, given, playouts):
    game = load_game("ra")
    agent = load_agent(f"net(path={saved(network_for(game, simulations=200, horizon=3))},{given})", game)
    for parameters in agent.parameters, load_agent(agent.spec, game).parameters:
        assert (parameters["horizon"], parameters["temperature"]) == playouts


@pytest.mark.parametrize("temperature", [1, 3])
def test_playouts_draw_a_rivals_move_from_the_policy_and_keep_to_the_best_of_their_own(temperature):
    game, memory, root = load_game("ra(players=2)"), Memory(), table(2, lot="gold gold")
    network = feature_network(game.ruleset, network_for(game, temperature=temperature), memory.keep)
    reply = Position(root.ruleset, root.state)
    reply.play("invoke")
    actions, rival = reply.choices(), reply.mover
    look_ahead(network, leaf := Leaf(state=address_of(reply.state), actions=actions, count=len(actions)))
    odds = np.array(leaf.priors[: len(actions)]) ** (1 / temperature)

    def chosen(searched):
        leaves = (Leaf(root=address_of(searched.state), state=address_of(reply.state), trial=n) for n in range(4000))
        return Counter(choose(network, leaf, rival, 0) for leaf in leaves)

    drawn = chosen(root)
    assert rival != root.mover and len(actions) > 2
    assert [drawn[action] / 4000 for action in actions] == pytest.approx(odds / odds.sum(), abs=0.025)
    assert chosen(reply) == {actions[odds.argmax()]: 4000}
