"""The table in a real Chromium."""

import re
from random import Random

import pytest
from playwright.sync_api import expect

from durbar.engine import load_position
from durbar.experiments import run
from durbar.experiments.replay.file import Replay
from tests.playing import replayed

NAME = "<img src=x onerror=alert(1)> & </script>"


@pytest.mark.parametrize(
    ("game", "settings", "scoring"),
    [
        ("ra", {"players": 3}, r"Seat 0 scores [+-]\d+ for"),
        ("rajas", {"players": 2}, r"gains \d+ fame \(buildings\)"),
        ("maharaja", {"Last turn": 4}, r"In turn 4, Blue scores [\d.]+: .*Harappans \d+ \(\w+ \d"),
    ],
    ids=["ra", "rajas", "maharaja"],
)
def test_a_whole_game_is_played_by_clicking_the_picture(visitor, game, settings, scoring):
    visitor.start(game, **settings)
    assert visitor.play_out(Random(1)) > 15
    visitor.button("Save and more").click()
    replay = Replay.read(visitor.saved("Save the game as a replay"))
    state = replayed(replay.load_game(), replay.actions)
    assert state.is_terminal() and replay.game.startswith(f"{game}(")
    expect(visitor.page.locator(".seats td:last-child")).to_have_text([str(score) for score in state.scores()])
    expect(visitor.page.locator(".log")).to_contain_text(re.compile(scoring))


def test_a_tile_is_previewed_each_way_round_and_the_turn_taken_back(visitor):
    visitor.start("rajas")
    page, start = visitor.page, visitor.at
    for move in "quarry", "tile orange snake", "cell 0,3":
        visitor.does(page.locator(".legal", has_text=move).locator(".mark").click)
    ways = page.locator(".legal")
    expect(ways.locator("> title")).to_have_text(["roads NW", "roads SW"])  # a bend, with the residence to its west
    ways.last.locator(".mark").hover()
    expect(page.locator(".preview:visible path")).to_have_attribute("d", "M0 0L0 29M0 0L-29 0")
    visitor.button("Yields").click()
    expect(page.locator("dialog tr", has_text="Y07")).to_contain_text("1 die of any colour, an upgrade")
    page.keyboard.press("Escape")
    visitor.does(visitor.button("Undo turn").click)
    assert visitor.at == start


def test_keys_hints_reloads_double_clicks_and_a_second_tab(visitor):
    visitor.start("ra", rival="a person")
    page, log = visitor.page, visitor.page.locator(".log li")
    page.keyboard.press("h")
    expect(page.locator(".hint tbody button").first).to_have_text("draw")
    visitor.button("Roll out").click()
    expect(page.locator(".hint")).to_contain_text("95% intervals")
    visitor.does(lambda: page.keyboard.press("2"))
    visitor.does(lambda: page.keyboard.press("Enter"))  # the first move has the focus
    expect(log).to_contain_text(["Start", "Chance: deal", "Seat 0: invoke", "Seat 1: pass"])
    visitor.does(lambda: page.keyboard.press("u"))
    visitor.does(lambda: page.locator(".moves button", has_text="pass").dblclick(delay=100))
    expect(page.locator("#message")).to_contain_text("A double click counts as one move")
    page.reload()
    expect(log).to_have_count(4)

    page.evaluate("addEventListener('focus', event => event.stopImmediatePropagation(), true)")  # or it would catch up
    second = visitor.context.new_page()
    second.goto(page.url)
    second.locator(".moves button", has_text="bid 10").click()
    expect(second.locator(".log li").last).to_have_text("Seat 2: bid 10")
    page.locator(".moves button", has_text="pass").click()
    expect(page.locator("#message")).to_contain_text("has moved on, perhaps in another tab")
    expect(log.nth(4)).to_have_text("Seat 2: bid 10")


def test_the_bots_moves_appear_one_by_one_and_can_be_paused(visitor):
    visitor.page.evaluate("localStorage.setItem('pace', 200)")
    visitor.start("ra")
    page = visitor.page
    page.get_by_label("Seat 0").select_option("heuristic")
    page.wait_for_function("() => document.querySelector('main').dataset.at > 4")
    visitor.button("Pause").click()
    page.wait_for_timeout(500)
    paused = visitor.at
    page.wait_for_timeout(500)
    assert visitor.at == paused < page.locator(".log li").count() - 1
    expect(visitor.button("Undo")).to_be_disabled()
    visitor.does(visitor.button("Go on").click)
    page.once("dialog", lambda asked: asked.accept("nett"))
    page.get_by_label("Seat 1").select_option("")
    expect(page.locator("#message")).to_contain_text("did you mean 'net'")
    visitor.does(lambda: None)  # the bots go on


def test_a_game_of_a_run_is_found_reviewed_and_played_on(visitor, server):
    agents = [{"name": NAME, "spec": "random"}, "heuristic"]
    run({"game": "ra(players=2)", "agents": agents, "games": 20}, server.folder / "<b>run", workers=0)
    page = visitor.page
    page.reload()
    page.get_by_role("link", name="<b>run").click()
    page.get_by_label("With agent").select_option(NAME)
    page.get_by_label("in seat").select_option("Seat 1")
    expect(page.get_by_text("10 of 20 games fit")).to_be_visible()
    page.locator("tbody button").first.click()
    expect(page.locator(".seats tr").last).to_contain_text(NAME)
    page.get_by_role("tab", name="Review").click()
    blunder = page.locator(".review p", has_text="Seat 1 blundered").first
    action = int(re.search(r"Action (\d+)", blunder.inner_text())[1])
    better = re.search(r"rollouts, '(.*)' won", blunder.inner_text())[1]
    assert page.locator(".graph polyline").count() > 2 and page.locator("main img").count() == 0
    visitor.does(blunder.locator("button").click)
    assert visitor.at == action - 1
    expect(page.locator(".legal.better > title").first).to_contain_text(better)
    page.locator(".moves button", has_text=better).first.click()
    expect(page.get_by_role("link", name="Back to the game")).to_be_visible()
    expect(page.locator(".log li").nth(action)).to_contain_text(f"Seat 1: {better}")
    expect(page.get_by_label("Seat 1")).to_have_value("a person")
    page.get_by_role("link", name="Back to the game").click()
    expect(page.locator("main")).to_have_attribute("data-at", str(action - 1))
    page.reload()
    expect(page.locator(".ending")).to_contain_text("Epoch 3 ends")
    page.get_by_role("link", name="Durbar").click()
    page.get_by_role("link", name="<b>run", exact=True).click()
    expect(page.get_by_text("10 of 20 games fit")).to_be_visible()
    expect(page.get_by_label("With agent")).to_have_value(NAME)


@pytest.mark.filterwarnings("ignore:The position gives no bag")
def test_a_position_is_set_up_saved_and_opened_after_a_bad_file(visitor, tmp_path):
    page = visitor.form()
    visitor.button("Set up a position").click()
    for edit in "Epoch: 2", "Seat 2 is to move", "Seat 1: take, turn down or give up sun 1":
        page.get_by_role("button", name=edit, exact=True).click()
    expect(page.locator(".problem")).to_contain_text("hold 3, 4, 3 and 3 suns")
    visitor.button("Seat 1: take, turn down or give up sun 12").dblclick()
    visitor.button("Lot: one more gold").dblclick()
    expect(page.locator(".notice")).to_contain_text("assumed")
    page.wait_for_function("() => JSON.parse(localStorage[sessionStorage.editing]).at(-1).lot?.gold === 2")
    page.reload()
    (tmp_path / "mine.toml").write_bytes(visitor.saved("Save as a file").read_bytes())
    seen = load_position(tmp_path / "mine.toml").view()
    assert (seen["epoch"], seen["turn"], seen["center_sun"], seen["lot"]) == (2, 2, 12, {"gold": 2})
    page.get_by_role("link", name="Durbar").click()
    (tmp_path / "bad.toml").write_text(f'game = "ra"\n"{NAME}" = 1')
    page.get_by_label("A replay or a position").set_input_files(tmp_path / "bad.toml")
    expect(page.locator("#message")).to_contain_text(f"bad.toml: unknown key '{NAME.lower()}'")
    page.get_by_label("A replay or a position").set_input_files(tmp_path / "mine.toml")
    expect(page.locator(".turn h2")).to_have_text("Seat 2 to move")
