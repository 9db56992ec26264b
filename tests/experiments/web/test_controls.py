"""Each control of the table, worked as a person would: by the mouse, and by the keyboard alone."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from durbar.experiments import run
from durbar.experiments.replay.file import PERSON

RA, PEOPLE = "ra(players=2)", [PERSON, PERSON]
# Pairs of the picture's labels and pieces whose boxes overlap by more than their blank margins.
OVERLAPS = """() => {
    const all = [...document.querySelectorAll(".picture svg text:not([data-moves] *)")];
    const boxes = all.map(one => one.getBBox()).map((box, n) => all[n].closest("[transform]") ? null : box);
    const apart = (a, b) => !a || !b || Math.min(a.x + a.width - b.x, b.x + b.width - a.x) < 1
        || Math.min(a.y + a.height - b.y, b.y + b.height - a.y) < 4;
    return all.flatMap((one, a) => all.slice(0, a).filter((_, b) => !apart(boxes[a], boxes[b]))
        .map(other => `${one.textContent} / ${other.textContent}`));
}"""


@pytest.fixture(params=["mouse", "keyboard"])
def user(visitor, request):
    visitor.by_keyboard = request.param == "keyboard"
    return visitor


def test_the_table(user, server):
    user.visit(server.new_game(RA, PEOPLE))
    page, log = user.page, user.page.locator(".log li")
    user.use("Save and more…")
    user.use(page.get_by_label("I pick the luck"))
    expect(page.locator("dialog")).to_have_count(0)
    user.does(lambda: user.use(user.move("draw")))
    user.does(lambda: user.use(user.move("tile ra")))
    user.does(lambda: user.use(user.move("pass")))
    expect(log).to_contain_text(["draw", "Chance: tile ra", "pass"])
    for control, at in ("Undo", 3), ("Redo", 4), ("Undo turn", 1), ("Redo", 4), ("The start", 0), ("One action on", 1):
        user.does(lambda control=control: user.use(control))
        assert user.at == at
    for control, at in ("The latest position", 4), ("One action back", 3), ("Go on", 4):
        user.does(lambda control=control: user.use(control))
        assert user.at == at

    for title, words in ("Rules", "Auction"), ("Scoring", "Monument"), ("Points", "At the start"), ("Bag", "pharaoh"):
        user.use(title)
        expect(page.locator("dialog")).to_contain_text(words)
        user.use("Close")
    width = page.locator(".picture > svg").bounding_box()["width"]
    for control, scale in ("Zoom in", 1.5), ("Zoom out", 1):
        user.use(control)
        assert page.locator(".picture > svg").bounding_box()["width"] == pytest.approx(scale * width, rel=0.03)

    user.use(page.get_by_role("tab", name="Hint"))
    user.use("Roll out")
    expect(page.locator(".hint")).to_contain_text("from 200 rollouts")
    user.use(page.get_by_role("tab", name="Review"))
    user.use(page.locator(".review button"))
    expect(page.locator(".review")).to_contain_text("Luck")
    page.reload()
    user.use(page.get_by_role("tab", name="Hint"))
    expect(page.locator(".hint")).to_contain_text("from 200 rollouts")
    user.does(lambda: user.use(page.locator(".hint tbody button").first))

    user.use("Save and more…")
    page.get_by_label("Name").fill("Tuesday <b>")
    user.use("Rename")
    expect(page.locator("h1")).to_have_text("Tuesday <b>")
    for control in "Save the game as a replay", "Save this position":
        user.use("Save and more…")
        with page.expect_download() as download:
            user.use(control)
        assert RA in download.value.path().read_text()
    user.use("Save and more…")
    user.use("Edit this position")
    expect(page.locator("h1")).to_have_text("Set up a position")


def test_the_editor(user):
    page = user.form()
    user.use("Set up a position…")
    for edit in "Epoch: 2", "Ra tiles drawn: 3", "Epoch: 3":
        user.use(edit)
    user.use("Undo")
    expect(page.locator(".notice")).to_contain_text("about 40%")  # 9 + 3 of 30 Ra tiles
    user.use("Start afresh")
    expect(page.locator(".notice")).to_contain_text("only the tiles in play")
    user.use("Undo")
    expect(page.locator(".notice")).to_contain_text("about 40%")
    user.use(page.get_by_role("link", name="Durbar"))
    user.form()
    user.use("Set up a position…")
    user.use("Play from here")
    expect(page.locator(".picture")).to_contain_text("Epoch 2 of 3")
    expect(page.locator(".notices")).to_contain_text(re.compile("That leaves in the bag: .* 18 ra"))
    user.use("OK")
    expect(page.locator(".notices p")).to_have_count(0)


def test_the_lobby_and_a_run(user, server):
    paths = [f"{name}-{user.by_keyboard}" for name in ("one", "two")]
    for path in paths:
        run({"game": "tic_tac_toe", "agents": ["random"], "games": 2}, server.folder / path, workers=0)
    page = user.form()
    page.reload()
    user.form()
    user.use(page.locator("summary"))
    expect(page.get_by_label("Seed")).to_be_visible()
    user.use("Start")
    user.is_playing()
    user.use(page.get_by_role("link", name="Durbar"))
    user.form()
    page.once("dialog", lambda asked: asked.accept(f"Mine {user.by_keyboard}"))
    user.use("Rename")
    expect(mine := page.get_by_role("link", name=f"Mine {user.by_keyboard}")).to_be_visible()
    page.once("dialog", lambda asked: asked.accept())
    user.use("Delete")
    expect(mine).to_have_count(0)
    rows = [page.locator("tr", has=page.get_by_role("link", name=path, exact=True)) for path in paths]
    for row in rows:
        user.use(row.get_by_role("button", name="Write its report"))
    for row in rows:
        expect(row.get_by_role("link", name="Report", exact=True)).to_be_visible()
    user.use(page.get_by_role("link", name=paths[0], exact=True))
    user.use("Game 1")
    expect(page.locator("h1")).to_have_text(f"Game 1 of {paths[0]}")


def test_people_who_share_a_screen_see_only_their_own_cards(user, server):
    view = server.new_game("kuhn_poker", PEOPLE)
    cards = json.loads((server.folder / f"tables/{view['table']}.json").read_text())["replay"]["actions"]
    user.page.evaluate("localStorage.setItem('pace', 1400)")
    user.visit(view)
    page = user.page
    for seat, move in enumerate(["Bet", "Pass"]):
        curtain = user.button(f"Hand the screen to Seat {seat}")
        curtain.wait_for()
        for key in "Enter", "Enter", "1":
            page.keyboard.press(key)
        assert not re.search("Deal|card|Bet|Pass", page.inner_text("main"))
        user.use(curtain)
        assert re.findall(r"Deal:(\d)", page.inner_text(".log")) == [str(cards[seat])]
        assert page.locator("dt:text('private card') + dd").all_inner_texts() == [str(cards[seat])]
        user.use(user.move(move))
    expect(page.locator(".turn h2")).to_have_text("Seat 0 wins")
    expect(page.locator(".log li")).to_have_text(["Start", "Seat 0: Bet", "Seat 1: Pass"])
    expect(user.button("Undo")).to_be_disabled()
    assert "card" not in page.inner_text(".picture")
    user.use("Show all")
    expect(page.locator("dt:text('private card') + dd")).to_have_text([str(card) for card in cards])


def test_a_digit_plays_the_move_of_that_name_where_moves_are_called_by_numbers(visitor, server):
    visitor.visit(server.new_game("mancala", PEOPLE))
    visitor.does(lambda: visitor.page.keyboard.press("1"))
    expect(visitor.page.locator(".moves button")).to_have_text([str(pit) for pit in range(8, 14)])
    expect(visitor.page.locator(".moves button[data-key]")).to_have_count(0)
    visitor.page.keyboard.press("1")  # which is no pit of this seat's
    visitor.does(lambda: visitor.page.keyboard.press("9"))
    expect(visitor.page.locator(".log li")).to_have_text(["Start", "Seat 0: 1", "Seat 1: 9"])


def test_a_double_click_undoes_one_move_and_keys_in_a_seat_list_seat_nobody(visitor, server):
    visitor.visit(server.move(server.move(server.new_game("ra(players=3)", [PERSON] * 3), "invoke"), "pass"))
    page = visitor.page
    visitor.button("Undo").dblclick(delay=150)
    page.get_by_label("Seat 1").focus()
    for key in "h", "n", "ArrowDown", "Escape":
        page.keyboard.press(key)
    expect(page.locator(".hint tbody button").first).to_be_visible()
    expect(page.get_by_label("Seat 1")).to_have_value(PERSON)
    assert visitor.at == 2
    visitor.does(lambda: page.keyboard.press("y"))
    assert visitor.at == 3


def test_quick_clicks_in_the_editor_all_count(visitor):
    page = visitor.form()
    visitor.button("Set up a position").click()
    box = page.get_by_role("button", name="Seat 0: one more nile").bounding_box()
    for _ in range(12):
        page.mouse.click(box["x"] + 9, box["y"] + 9, delay=40)
    assert "nile = 12" in visitor.saved("Save as a file").read_text()


def test_a_die_is_not_turned_without_a_question(visitor, server):
    visitor.visit(server.open_file("low.json", Path(__file__).with_name("rajas-low-die.json").read_bytes()))
    page, at = visitor.page, visitor.at
    turned = page.locator(".legal", has_text=re.compile(r"^pay \w+ \d as \d[^\n]*$")).first
    turned.locator(".mark").click()
    expect(page.locator(".menu button")).to_have_text([re.compile("costs 1 karma, and is not needed")])
    assert visitor.at == at
    visitor.does(page.locator(".menu button").click)
    expect(page.locator(".log li").nth(at + 1)).to_contain_text("spends 1 karma")


@pytest.mark.parametrize("delay", [0, 120])
def test_a_quick_second_click_stops_a_march(visitor, server, delay):
    view = server.new_game("maharaja", [PERSON] * 4)
    for move in "end movement", "armies 10", *["armies 1", "to Punjab"] * 2, "armies 4":
        view = server.move(view, move)
    visitor.visit(view)
    visitor.page.locator(".legal", has_text="to Punjab").locator(".mark").dblclick(delay=delay)
    expect(visitor.page.locator(".log")).to_contain_text("stopThe Aryans-2 march 4 armies from Afghanistan to Punjab")


def test_no_labels_overlap_on_maharajas_map(visitor, server):
    game = json.loads((Path(__file__).parents[2] / "engine/maharaja/game.json").read_text())
    view = server.open_file("game.json", json.dumps(game | {"actions": game["actions"][:-1], "agents": [PERSON] * 4}))
    visitor.visit(view)
    for at in range(0, len(game["actions"]), 250):
        picture = server.at(view, "position", at=at)["picture"]
        visitor.page.locator(".picture").evaluate("(frame, picture) => frame.innerHTML = picture", picture)
        assert visitor.page.evaluate(OVERLAPS) == [], at


def test_every_screen_fits_390_pixels(visitor, server):
    run({"game": "ra(players=5)", "agents": ["baseline"], "games": 2}, server.folder / "narrow", workers=0)
    page = visitor.form()
    page.set_viewport_size({"width": 390, "height": 760})

    def assert_fits():
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.reload()
    visitor.form()
    assert_fits()
    visitor.button("Set up a position").click()
    page.wait_for_selector(".legal")
    assert_fits()
    page.goto(f"{visitor.address}#run/narrow")
    page.wait_for_selector("tbody button")
    assert_fits()
    for game, seats in (RA, 2), ("rajas", 4), ("maharaja", 4), ("hog(players=2)", 2):
        visitor.visit(view := server.new_game(game, [PERSON] * seats))
        expect(page.locator("h1")).to_have_text(view["title"])
        assert_fits()
        assert page.locator(".turn").bounding_box()["width"] > 360
        visitor.does(page.locator(".moves button").first.click)
