"""A person at the browser, for the tests and the benchmark."""

import shutil

from playwright.sync_api import expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MOST_TABS = 80
MY_TURN = "main[data-waits-for=person], main[data-waits-for=nobody]"


class Visitor:
    def __init__(self, browser, address):
        self.context = browser.new_context(viewport={"width": 1366, "height": 768})
        self.address, self.faults = address, []
        self.by_keyboard = False
        self.context.set_default_timeout(180_000)  # a game may have to compile
        self.context.on("weberror", lambda fault: self.faults.append(str(fault.error)))
        self.context.on("request", lambda sent: sent.url.startswith(address) or self.faults.append(sent.url))
        self.page = self.context.new_page()
        self.page.goto(address)
        self.page.evaluate("localStorage.setItem('pace', 0)")

    def form(self):
        self.page.wait_for_selector(".seating:not([inert]) select")
        return self.page

    def start(self, game, rival="heuristic", players=None, seed=1, **parameters):
        self.form().locator("form select").first.select_option(game)
        if players:
            self.form().get_by_role("combobox", name="Players").select_option(str(players))
        self.form().get_by_label("Seed").evaluate("(field, seed) => field.value = seed", seed)
        for seat in self.page.locator(".seating select").all()[1:]:
            seat.select_option(rival)
        for name, value in parameters.items():
            self.page.locator("details:not([open]) summary").click()
            self.page.get_by_label(name).fill(str(value))
        self.page.get_by_role("button", name="Start").click()
        self.is_playing()

    def is_playing(self):
        """Waits for the bots."""
        return self.page.wait_for_selector(MY_TURN).get_attribute("data-waits-for") == "person"

    @property
    def at(self):
        return int(self.page.get_attribute("main[data-at]", "data-at"))

    def does(self, act):
        """Something that leads to another position."""
        before = self.at
        act()
        self.page.wait_for_selector(f"main[data-at]:not([data-at='{before}'])")

    def click_piece(self, random):
        """With the mouse, wherever the picture marks one, so that whatever covered it would get the click."""
        boxes = self.page.eval_on_selector_all(".legal > .mark", "all => all.map(mark => mark.getBoundingClientRect())")
        box = random.choice(boxes)
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if menu := self.page.locator(".menu:popover-open button").all():
            random.choice(menu).click()

    def play_out(self, random):
        """Returns the number of clicks."""
        clicks = 0
        while self.is_playing():
            self.does(lambda: self.click_piece(random))
            clicks += 1
        return clicks

    def use(self, control):
        """Click it, or reach it with Tab and press it."""
        if isinstance(control, str):
            control = self.page.get_by_role("button", name=control, exact=True).first
        if not self.by_keyboard:
            return control.click()
        expect(control).to_be_enabled()
        for _ in range(MOST_TABS):
            if control.evaluate("one => one === document.activeElement"):
                return self.page.keyboard.press("Space" if control.get_attribute("type") == "checkbox" else "Enter")
            is_ahead = control.evaluate("one => document.activeElement.compareDocumentPosition(one) & 4")
            self.page.keyboard.press("Tab" if is_ahead else "Shift+Tab")
        raise AssertionError(f"Tab never reaches {control}")

    def visit(self, view):
        self.page.goto(f"{self.address}#table/{view['table']}")
        self.page.wait_for_selector("main[data-at]")

    def move(self, words):
        return self.page.locator(".moves button", has_text=words).first

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def saved(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        return download.value.path()
