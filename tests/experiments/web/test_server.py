"""The server, without a browser."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from durbar.engine import load_game, load_position
from durbar.engine.version import VERSION
from durbar.experiments import advise, run
from durbar.experiments.replay.file import PERSON, Replay
from tests.engine.scripting import CUSTOMS, EXAMPLES, TRICKS
from tests.experiments.web.serving import DURBAR, Refused, Server, upload
from tests.playing import random_history, replayed

STORED = Path(__file__).parents[2] / "stored"
RA, TWO = "ra(players=2)", [PERSON, "heuristic"]
POSITION = """game = "ra(players=2)"  # Zoë's table
epoch = 3
turn = 1
lot = { gold = 2 }
seats = [{ score = 21, suns_up = [2, 5, 6, 9] }, { score = 18, suns_up = [3, 4], suns_down = [7, 8] }]
"""


def said(server, view):
    return [line["said"] for line in server.call("view", table=view["table"])["log"]]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_it_listens_on_loopback_and_wants_its_token_host_and_origin(server):
    origin, token = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/([\w-]{32})/", server.address).groups()
    listening = [one.laddr.ip for one in psutil.Process(server.process.pid).net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    get, lobby = server.client.get, f"{server.address}call/lobby"
    assert get(server.address).status_code == get(f"{server.address}web/pages/app.js").status_code == 200
    for path in "/", "/web/pages/app.js", f"/{token[:-1]}/", f"/?token={token}", "/é/":
        assert get(origin + path).status_code == 403 and "token" in get(origin + path).text
    assert get(server.address, headers={"Host": "rebound.test"}).status_code == 403
    for theirs, status in (origin, 200), ("http://127.0.0.1:1", 403), ("null", 403):
        assert server.client.post(lobby, json={}, headers={"Origin": theirs}).status_code == status


def test_a_busy_port_and_a_missing_folder_get_one_message(server):
    port = re.search(r":(\d+)/", server.address)[1]
    for arguments, message in ([".", "--port", port], f"port {port} is in use"), (["nowhere"], "no such folder"):
        ended = subprocess.run([DURBAR, "serve", *arguments], capture_output=True, text=True, cwd=server.folder)
        assert ended.returncode == 2 and message in ended.stderr and len(ended.stderr.splitlines()) == 1


def test_a_stale_or_illegal_click_changes_nothing(server):
    first = server.new_game(RA, [PERSON, PERSON])
    second = server.move(first, "invoke")
    with pytest.raises(Refused, match="has moved on"):
        server.move(first, "invoke")
    with pytest.raises(Refused, match="not legal"):
        server.at(second, "move", at=second["position"]["at"], action=0)
    assert said(server, second)[2:] == ["Seat 0: invoke"]
    with pytest.raises(Refused, match="a bot's move"):
        bots = server.at(second, "seat", agents=TWO)
        server.at(bots, "move", at=bots["position"]["at"], action=2)


def test_undo_takes_back_a_choice_or_a_turn_and_brings_no_new_luck(server):
    start = server.new_game("rajas(players=2)", TWO)
    rerolling = server.move(server.move(server.move(start, "outer terrace")))
    assert server.at(rerolling, "undo")["position"]["at"] == start["position"]["at"] + 2
    view = server.at(server.call("view", table=start["table"]), "undo", whole_turn=True)
    assert view["position"] == start["position"] and not view["can"]["undo"]
    played = said(server, view := server.advance(server.move(view, "terrace blue")))
    assert said(server, server.advance(server.move(server.at(view, "undo"), "terrace blue"))) == played
    assert any(line.startswith("Seat 1") for line in played)


def test_an_undo_is_not_stale_when_only_the_bots_have_moved(server):
    start = server.new_game(RA, TWO)
    seen = server.move(start, "draw")
    assert server.advance(seen)["version"] > seen["version"]
    assert server.at(seen, "undo")["position"] == start["position"]
    with pytest.raises(Refused, match="has moved on"):
        server.at(seen, "undo")


def test_another_move_starts_a_side_game_and_leaves_the_first_alone(server):
    view = server.advance(server.move(server.new_game(RA, TWO), "draw"))
    before, earlier = said(server, view), server.at(view, "position", at=1)
    side = server.move(view | {"position": earlier}, "invoke")
    assert side["origin"] == {"table": view["table"], "at": 1} and side["agents"] == TWO
    assert said(server, side) == [*before[:2], "Seat 0: invoke"] and said(server, view) == before


def test_a_person_may_pick_the_luck(server):
    view = server.at(server.new_game(RA, TWO), "seat", agents=TWO, person_deals=True)
    assert said(server, server.move(server.move(view, "draw"), "tile earthquake"))[-1] == "Chance: tile earthquake"


@pytest.mark.filterwarnings("ignore:The position gives no bag")
@pytest.mark.parametrize("data", [POSITION.encode("utf-8-sig"), POSITION.replace("\n", "\r\n").encode("utf-16")])
def test_a_position_opens_as_it_was_saved_and_gets_advises_hint(server, tmp_path, data):
    view = server.open_file("table.txt", data)
    assert view["agents"] == ["net", PERSON] and "assumed" in view["notices"][0]
    (tmp_path / "typed.toml").write_bytes(data)
    (tmp_path / "saved.toml").write_text(server.at(view, "position_file", at=0))
    state = load_position(tmp_path / "typed.toml")
    assert load_position(tmp_path / "saved.toml").view() == state.view()
    hint, table = server.at(view, "hint", at=0, agent="net", rollouts=20)["moves"], advise(state, rollouts=20)
    assert [row["move"] for row in hint] == list(table.index)
    assert [row["ci_low"] for row in hint] == pytest.approx(list(table["ci_low"]))


def test_a_saved_replay_holds_its_components_and_opens_again(server, tmp_path):
    file = upload("rich.toml", 'extends = "ra"\n[scoring]\ngold = 9\n')
    view = server.advance(server.new_game(RA, ["baseline", "heuristic"], components=file))
    (tmp_path / "game.json").write_text(text := server.at(view, "replay_file"))
    replay = Replay.read(tmp_path / "game.json")
    assert replay.load_game().ruleset.rules.scoring.gold == 9
    assert replayed(replay.load_game(), replay.actions).scores() == view["position"]["scores"]
    opened = server.open_file("game.json", text)
    own_file = (server.folder / f"tables/{view['table']}.json").read_bytes()
    assert opened["is_kept"] and server.open_file("game.json", own_file)["table"] == opened["table"]
    assert server.open_file("again.json", own_file)["title"] == "again.json"
    assert replay.durbar_version == json.loads(own_file)["replay"]["durbar_version"] == VERSION
    review = server.at(opened, "review", agent="net(simulations=8)", rollouts=0)
    assert len(review["wins"]) == len(opened["log"]) and sorted(review["wins"][-1]) == [0, 1]
    assert server.call("view", table=opened["table"])["review"] == review


def replay_text(**changes):
    return json.dumps({"game": RA, "rules_version": 1, "actions": [], "agents": TWO} | changes)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("{ not json", "is not a replay"),
        ('{"run_id": 1}', "is not a replay"),
        ("<!DOCTYPE html>", "is a web page.*--save"),
        (b"\x89PNG\r\n\x1a\n\xff", "not UTF-8"),
        ("game = “ra”", "straight quotes"),
        ('extends = "ra"', "a component file goes with a new game"),
        (POSITION.replace("[3, 4]", "[3, 9]"), "sun 9 is held twice"),
        (replay_text(actions=[23, 99]), "action 2 .* illegal"),
        (replay_text(rules_version=7), "version 7 of the rules"),
        (" " * 1_000_001, "larger than the limit of 1,000,000 bytes"),
        (" " * 3_000_000, "larger than the limit of 1,000,000 bytes"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_file_gets_one_message(server, data, message):
    with pytest.raises(Refused, match=message):
        server.open_file("mine.txt", data)


def test_a_bad_component_file_is_called_by_its_name(server):
    with pytest.raises(Refused, match=r"^rich\.toml: .*did you mean 'gold'"):
        server.call("describe", game=RA, components=upload("rich.toml", 'extends = "ra"\n[scoring]\nglod = 9\n'))


def test_no_code_is_run_and_no_file_is_read_for_a_request(server, tmp_path):
    (server.folder / "planted.py").write_text("open('ran', 'w')\n")
    (server.folder / "7").write_text('extends = "ra"\n')
    (outside := tmp_path / "outside.toml").write_text('extends = "ra"\n')
    for game in "planted:Game", "misere(game=planted:Game)", f"ra(Components={outside})", "ra(components=7)":
        with pytest.raises(Refused, match=r"would (run the module|read the file)"):
            server.new_game(game, TWO)
        for text in replay_text(game=game), f"game = '{game}'":
            with pytest.raises(Refused, match=r"would (run the module|read the file)"):
                server.open_file("mine", text)
    with pytest.raises(Refused, match="which is not read"):
        server.open_file("mine", f"game = 'ra'\ncomponents = '{outside}'")
    for agent, message in (
        ("planted:bot", "never does"),
        ("model(evaluator=planted:load)", "never does"),
        (f"net(PATH={outside})", "leads outside"),
        ("mcts(simulations='10001')", "limit in the browser is 10,000"),
    ):
        with pytest.raises(Refused, match=message):
            server.new_game(RA, [PERSON, agent])
        view = server.open_file("mine", replay_text(agents=[PERSON, agent]))
        assert view["agents"] == [PERSON, "net"] and f"net plays Seat 1 in place of {agent}" in view["notices"][0]
        for name, asked in ("seat", {"agents": [PERSON, agent]}), ("hint", {"agent": agent, "at": 1}):
            with pytest.raises(Refused, match=message):
                server.at(view, name, **asked)
    with pytest.raises(Refused, match="10000"):
        server.at(view, "hint", agent="net", at=1, rollouts=10_001)
    assert not (server.folder / "ran").exists()


def test_nothing_outside_the_folder_is_served(server, tmp_path):
    shutil.copytree(STORED / "format-1/ra", tmp_path / "private")
    (tmp_path / "private/report.html").write_text("private")
    (server.folder / "link").symlink_to(tmp_path / "private")
    (server.folder / "linked").mkdir()
    (server.folder / "linked/report.html").symlink_to(tmp_path / "private/report.html")
    for path in "link", "linked", str(tmp_path / "private"), f"../{tmp_path.name}/private":
        assert server.client.get(f"{server.address}report", params={"path": path}).status_code == 404
        for name in "run", "find_games", "open_game_of_run", "write_report":
            with pytest.raises(Refused, match=r"leads outside|holds no run"):
                server.call(name, path=path)
    with pytest.raises(Refused, match="there is no game"):
        server.call("delete", table="../link/manifest")
    assert not [found for found in server.call("lobby")["runs"] if "link" in found["path"]]


def test_a_runs_games_are_found_and_opened_and_its_report_is_inert(server):
    config = {"game": "ra(players=3)", "agents": ["heuristic", "baseline"], "games": 300, "record_actions": 0}
    results = run(config, server.folder / "deep/run", workers=0)
    games = [rows for _, rows in results.groupby("game_id")]
    margins = {rows["game_id"].iloc[0]: -rows["score"].nlargest(2).diff().iloc[1] for rows in games}
    expected = [
        rows["game_id"].iloc[0]
        for rows in games
        if rows["agent"].iloc[2] == "baseline" and (rows["agent"].iloc[1], rows["rank"].iloc[1]) == ("heuristic", 1)
    ]
    expected = sorted((game for game in expected if 2 <= margins[game] <= 20), key=lambda game: -margins[game])
    wanted = {"agent": "baseline", "seat": 2, "winning_agent": "heuristic", "winning_seat": 1, "order": "widest"}
    found = server.call("find_games", path="deep/run", wanted=wanted | {"least_margin": 2, "most_margin": 20})
    assert [game["game_id"] for game in found["games"]] == expected and found["count"] == len(expected) > 3
    view = server.call("view", table=server.call("open_game_of_run", path="deep/run", game_id=int(expected[0])))
    assert view["position"]["scores"] == games[expected[0]]["score"].tolist()
    (server.folder / "deep/run/report.html").write_text("<script>theirs</script>")
    listed = next(one for one in server.call("lobby")["runs"] if one["path"] == "deep/run")
    assert (listed["status"], listed["report"]) == (f"finished, {len(games)} games", "current")
    report = server.client.get(f"{server.address}report?path=deep/run")
    assert "theirs" in report.text and re.match(
        r"sandbox allow-downloads; default-src 'none'", report.headers["Content-Security-Policy"]
    )


def test_a_stored_bot_is_not_run_to_play_its_game_again(server):
    shutil.copytree(STORED / "format-1/bot", server.folder / "bot")
    manifest = json.loads((server.folder / "bot/manifest.json").read_text())
    manifest["config"]["record_actions"] = 0
    (server.folder / "bot/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(Refused, match=r"would run the module 'cautious'.*durbar replay DIR 1 --save"):
        server.call("open_game_of_run", path="bot", game_id=1)


def test_a_person_sees_only_their_own_cards_until_they_ask_for_all(server):
    view = server.advance(server.new_game("kuhn_poker", ["random", PERSON], seed=2))
    stored = json.loads((server.folder / f"tables/{view['table']}.json").read_text())
    theirs, own, bet = stored["replay"]["actions"]
    seen = ["Start", f"Chance: Deal:{own}", f"Seat 0: {['Pass', 'Bet'][bet]}"]
    assert said(server, view) == seen
    earlier = server.at(view, "position", at=1)
    assert not earlier["moves"] and not earlier["scores"]
    assert f"<dt>private card</dt><dd>{own}</dd>" in earlier["picture"]
    with pytest.raises(Refused, match="hides information"):
        server.at(view, "hint", at=1, agent="ismcts")
    assert len(server.at(view, "hint", at=2, agent="ismcts(simulations=10)")["moves"]) == 2
    ended = server.advance(server.move(view, "Pass"))
    assert said(server, ended) == [*seen, "Seat 1: Pass"] and "Seat 0 sees" not in ended["position"]["picture"]
    for name, asked in ("replay_file", {}), ("seat", {"agents": [PERSON] * 2}), ("undo", {}):
        with pytest.raises(Refused, match=r"hides information|was hidden"):
            server.at(ended, name, **asked)
    shown = server.at(ended, "reveal")
    assert said(server, shown)[1] == f"Chance: Deal:{theirs}" and not shown["can"]["undo"]


@pytest.mark.parametrize(
    ("game", "rival"),
    [
        ("hog(players=2)", "mcts(simulations=5)"),
        ("goofspiel(num_cards=3)", "ismcts(simulations=5)"),
        ("negotiation", "random"),
    ],
    ids=["a plugin's", "simultaneous", "with a generator of its own"],
)
def test_other_games_play_with_their_view(server, game, rival):
    assert server.call("describe", game=game)["offered"][0] == rival.partition("(")[0]
    view = server.advance(server.new_game(game, [PERSON, rival]))
    assert view["position"]["picture"].startswith('<div class="view">')
    view = server.at(server.advance(server.move(view)), "undo")
    while view["waits_for"] != "nobody":
        view = server.advance(server.move(view))
    view = server.at(view, "reveal")
    assert server.open_file("game.json", server.at(view, "replay_file"))["position"] == view["position"]


def test_long_work_reports_progress_does_not_block_and_ends_when_cancelled(server):
    game = load_game("maharaja")
    view = server.open_file("long.json", Replay.of(game, random_history(game, 1)[:9], [PERSON] * 4).text)
    asked = {"table": view["table"], "version": view["version"], "at": 9, "agent": "net", "rollouts": 10_000}
    workers = psutil.Process(server.process.pid).children
    with server.client.stream("POST", f"{server.address}call/hint", json=asked) as answer:
        lines = answer.iter_lines()
        news = next(news for news in map(json.loads, lines) if "total" in news)
        assert 0 < news["done"] < news["total"] == 10_000 * len(view["position"]["moves"]) and next(lines)
        assert server.move(view)["version"] == view["version"] + 1
        before = workers()
    until(lambda: len(workers()) < len(before))


def test_a_cancelled_review_is_marked_and_never_replaces_a_finished_one(server):
    view = server.advance(server.new_game(RA, ["random", "random"]))
    asked = {"table": view["table"], "version": view["version"], "agent": "mcts(simulations=20)", "rollouts": 10_000}

    def kept():
        return server.call("view", table=view["table"])["review"]

    def cancel_after_the_graph():
        with server.client.stream("POST", f"{server.address}call/review", json=asked) as answer:
            assert any("early" in json.loads(line) for line in answer.iter_lines())

    cancel_after_the_graph()
    until(kept)
    assert not kept()["is_finished"]
    finished = server.call("review", **asked | {"rollouts": 2})
    cancel_after_the_graph()
    time.sleep(0.5)
    assert finished["is_finished"] and kept() == finished


def test_a_side_game_keeps_a_runs_named_agents(server):
    agents = [{"name": "net", "spec": "mcts(simulations=3)"}, {"name": "mild", "spec": "heuristic(spite=0)"}]
    results = run({"game": RA, "agents": agents, "games": 2}, server.folder / "named", workers=0)
    for game_id, rows in results.groupby("game_id"):
        view = server.call("view", table=server.call("open_game_of_run", path="named", game_id=int(game_id)))
        earlier = server.at(view, "position", at=1)
        side = server.move(view | {"position": earlier}, "invoke")
        rival = 1 - earlier["mover"]
        expected = {"net": "mcts(simulations=3,", "mild": "spite=0"}[rows["agent"].iloc[rival]]
        assert expected in side["agents"][rival] and len(side["notices"]) == 1


def test_the_token_is_not_on_the_browsers_command_line(tmp_path):
    (browser := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$@" > {tmp_path}/part\nmv {tmp_path}/part {tmp_path}/got\n'
    )
    browser.chmod(0o700)
    command = [DURBAR, "serve", tmp_path, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": str(browser)}
    ) as one:
        try:
            address = next(line for line in one.stdout if line.startswith("http://")).strip()
            until((tmp_path / "got").exists)
            given = (tmp_path / "got").read_text().strip()
            page = Path(given.removeprefix("file://"))
            assert address.split("/")[-2] not in given and f"url={address}" in page.read_text()
            assert page.parent.stat().st_mode & 0o077 == 0
        finally:
            one.terminate()
    assert not page.exists()


def test_games_survive_a_kill_and_one_that_cannot_be_written_says_so(server):
    view = server.advance(server.move(server.new_game(RA, TWO)))
    played, workers = said(server, view), psutil.Process(server.process.pid).children()
    (server.folder / "tables/broken.json").write_text("{")
    shutil.copy(STORED / "table-1.json", server.folder / "tables/stored.json")
    server.stop(signal.SIGKILL)
    until(lambda: not any(one.is_running() and one.status() != "zombie" for one in workers))
    server.start()
    assert said(server, view) == played
    listed = {one["table"]: one["status"] for one in server.call("lobby")["tables"]}
    assert listed[view["table"]] == "epoch 1" and "is damaged" in listed["broken"]
    assert said(server, {"table": "stored"})[2:4] == ["Seat 0: invoke", "Seat 1: pass"]
    (server.folder / "tables").rename(server.folder / "moved")
    (server.folder / "tables").write_text("in the way")
    view = server.move(server.new_game(RA, TWO), "invoke")
    assert "cannot be kept" in view["unsaved"] and said(server, view)[-1] == "Seat 0: invoke"


def test_a_script_is_played_only_if_the_command_line_names_it(tmp_path):
    for name in "customs_house.py", "tricks.py":
        shutil.copy(EXAMPLES / name, tmp_path)
    server = Server(tmp_path, "--game", CUSTOMS)
    try:
        offer = server.call("lobby")["games"][0]
        assert (offer["name"], offer["parameters"][0]["name"]) == (CUSTOMS, "rounds")
        with pytest.raises(Refused, match="would run the module 'tricks'"):
            server.new_game(TRICKS, [PERSON] * 3)
        view = server.advance(server.new_game(f"{CUSTOMS}(players=2)", [PERSON, "random"]))
        picture = view["position"]["picture"]
        assert "What Seat 0 sees" in picture and picture.count("unknown") == 2 and "<dt>Seat 1</dt>" in picture
    finally:
        server.stop()


def test_a_game_without_compiled_rules_is_rolled_out_and_reviewed_by_whoever_can(server):
    assert server.new_game("tic_tac_toe", [PERSON, "mcts"])["judges"] == []
    view = server.advance(server.move(server.new_game("tic_tac_toe", [PERSON, "optimal"])))
    assert view["can"]["roll_out"] and view["judges"] == ["optimal"]
    hint = server.at(view, "hint", agent=view["offered"][0], rollouts=2, at=view["position"]["at"])
    assert len(hint["moves"]) == 7 and hint["moves"][0]["ci_high"] is not None
    assert server.at(view, "review", agent="optimal", rollouts=2)["wins"][0] == [0.5, 0.5]
