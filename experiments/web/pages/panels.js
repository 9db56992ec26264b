// All that lies around the picture: the seats, the moves as buttons, the controls, the tabs and the aids.
import { result, seatColour } from "../../replay/log.js";
import { ZOOM_STEP } from "./board.js";
import { call } from "./calls.js";
import { openEditor } from "./editor.js";
import { agentChoice, button, dialog, download, fill, grid, h, labelled, PERSON, select } from "./elements.js";

const PACES = [
  [1400, "slow"],
  [600, "steady"],
  [200, "brisk"],
  [0, "at once"],
];
const FEW_MOVES = 5; // have room for their notes
const KEYS = [
  ["1 to 9, or Tab and Enter", "Play a move"],
  ["U, T, Y", "Undo your last choice, undo your whole turn, redo"],
  ["+ −", "Zoom the picture"],
  ["H, L, R", "The hint, the log, the review"],
  ["← →, Page Up and Down, Home, End", "Go through the game. Another move there starts a side game"],
  ["P", "Pause the bots, or let them go on"],
];

/**
 * A closed list takes the entry that a letter or an arrow leads to, at once. Here that could seat a bot, which moves.
 * @param {HTMLSelectElement} list
 * @param {KeyboardEvent} event
 */
function keepClosedListStill(list, event) {
  if (/^(\S|Arrow(Up|Down))$/.test(event.key)) event.preventDefault();
  if (/^Arrow(Up|Down)$/.test(event.key)) list.showPicker();
}

/**
 * The key of each move, if it has one. As in the terminal, moves that are called by numbers get no others.
 * @param {{ label: string }[]} moves
 */
function keysOf(moves) {
  const areNumbers = moves.some(({ label }) => /^\d+$/.test(label));
  return moves.map(({ label }, index) => (areNumbers ? label : `${index + 1}`)).map((key) => key.match(/^\d$/)?.[0]);
}

export class Panels {
  /** @param {import("./table.js").Table} table */
  constructor(table) {
    this.table = table;
    this.pace = Number(localStorage.getItem("pace") ?? PACES[1][0]);
    this.wantsFocus = false;
    /** In a game with hidden hands that people share: who has said that the screen is theirs. */
    this.viewer = -1;
    this.top = h("header");
    this.aids = h("nav", { "aria-label": "Look up" });
    this.seats = h("table", { className: "seats" });
    this.notices = h("div", { className: "notices" });
    this.prompt = h("h2", { "aria-live": "polite" });
    this.moves = h("div", { className: "moves", role: "group", "aria-label": "Moves" });
    this.state = h("p", { className: "faint" });
    this.controls = h("div", { className: "controls" });
    this.curtain = h("div", { className: "curtain", tabIndex: -1 });
    this.title = h("h1");
    this.ending = h("div", { className: "ending" });
    /** @type {Record<string, HTMLElement>} */
    this.panes = { Log: table.log.list, Hint: table.hints.element, Review: table.reviewer.element };
    this.tabs = Object.keys(this.panes).map((name) => button(name, () => this.openTab(name), { role: "tab" }));
    this.tabs[2].hidden = !(table.view.can.roll_out && table.view.judges.length);
    const turn = h(
      "section",
      { className: "turn" },
      this.prompt,
      table.thinking.element,
      this.moves,
      this.ending,
      this.state,
    );
    const tabs = h("div", { role: "tablist" }, this.tabs);
    const analysis = h("section", { className: "panes" }, table.reviewer.overview, tabs, Object.values(this.panes));
    const side = h("aside", {}, this.seats, this.notices, turn, this.controls, analysis);
    this.element = h("main", { className: "table" }, this.top, table.board.element, side, this.curtain);
    this.element.classList.toggle("is-kept", table.view.is_kept);
    this.selectTab("Log");
    addEventListener("keydown", (event) => this.press(event), { signal: table.leaving });
    this.listAids();
  }

  /** @param {string} name */
  selectTab(name) {
    for (const [title, pane] of Object.entries(this.panes)) pane.hidden = title !== name;
    for (const tab of this.tabs) tab.ariaSelected = `${tab.textContent === name}`;
  }

  /** @param {string} name */
  openTab(name) {
    this.selectTab(name);
    this.table.log.show(this.table.position.at);
    this.table.hints.show();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { table } = this;
    const target = /** @type {Element} */ (event.target);
    const isTyping = target.closest("input, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || this.curtain.hasChildNodes()) return;
    if (event.key === "Enter" && event.repeat) event.preventDefault();
    if (target instanceof HTMLSelectElement) keepClosedListStill(target, event);
    const move = table.position.moves[keysOf(table.position.moves).indexOf(event.key)];
    /** @type {Record<string, () => unknown>} */
    const keys = {
      arrowleft: () => table.go(table.heading - 1),
      arrowright: () => table.go(table.heading + 1),
      pageup: () => table.go(table.log.leap(table.heading, -1)),
      pagedown: () => table.go(table.log.leap(table.heading, 1)),
      home: () => table.go(0),
      end: () => table.go(Infinity),
      u: () => table.undo(false, event),
      t: () => table.undo(true, event),
      y: () => table.redo(event),
      "+": () => table.board.zoomBy(ZOOM_STEP),
      "=": () => table.board.zoomBy(ZOOM_STEP),
      "-": () => table.board.zoomBy(1 / ZOOM_STEP),
      h: () => this.openTab("Hint"),
      l: () => this.openTab("Log"),
      r: () => this.tabs[2].hidden || this.openTab("Review"),
      p: () => this.togglePause(),
    };
    /** @type {(() => unknown) | undefined} */
    const act = move ? () => event.repeat || table.play(move.action, event) : keys[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }

  async togglePause() {
    const { table } = this;
    if (!table.isFollowing) return table.follow();
    table.pause();
    const position = await table.positionAt(table.position.at);
    if (position && !table.isFollowing) table.show(position);
  }

  listAids() {
    /** @type {() => Promise<Aid[] | undefined>} */
    const ask = () =>
      this.table.fresh(
        () => call("aids", { ...this.table.seen, at: this.table.position.at }, this.table.leaving),
        true,
      );
    /** @param {string} title */
    const open = async (title) => {
      const aid = (await ask())?.find((aid) => aid.title === title);
      if (aid) dialog(title, aid.note && h("p", { className: "faint" }, aid.note), grid(aid.columns, aid.rows));
    };
    fill(
      this.aids,
      this.table.view.aids.map((title) => button(title, () => open(title))),
    );
  }

  /** What changes only with the game. */
  showGame() {
    const { view } = this.table;
    const back = view.origin && `#table/${encodeURIComponent(view.origin.table)}/${view.origin.at}`;
    document.title = `${view.title}: Durbar`;
    this.title.textContent = this.title.title = view.title;
    if (!this.top.hasChildNodes()) {
      const caveat = () => dialog("A stand-in", h("p", {}, view.caveat));
      fill(
        this.top,
        h("a", { href: "#", className: "home" }, "Durbar"),
        this.title,
        back && h("a", { href: back }, "Back to the game"),
        view.caveat && button("Partly reconstructed", caveat, { className: "caveat" }),
        this.aids,
        button("Save and more…", () => this.showMenu()),
      );
    }
    const dismiss = () => {
      localStorage.setItem(`read ${view.table}`, "yes");
      this.showGame();
    };
    const unread = localStorage.getItem(`read ${view.table}`) ? [] : view.notices;
    fill(
      this.notices,
      view.unsaved !== "" && h("p", { className: "problem" }, view.unsaved),
      unread.map((notice) => h("p", { className: "notice" }, button("OK", dismiss), notice)),
    );
    if (this.seats.dataset.agents !== `${view.agents} ${view.viewers}`) this.showSeats();
    this.showCurtain();
  }

  /** Nothing behind it can be seen or pressed. Its button has no focus, so that a stray Enter does not lift it. */
  showCurtain() {
    const { viewers, seats, agents } = this.table.view;
    const isShared = viewers.length === 1 && agents.filter((agent) => agent === PERSON).length > 1;
    const isDrawn = isShared && viewers[0] !== this.viewer;
    const lift = () => {
      this.viewer = viewers[0];
      this.showCurtain();
    };
    const words = `Hand the screen to ${seats[viewers[0]]}, then click here`;
    fill(this.curtain, isDrawn && button(words, lift, { className: "main" }));
    this.element.classList.toggle("is-covered", isDrawn);
    if (!isDrawn) return;
    this.viewer = -1;
    this.curtain.focus();
  }

  showSeats() {
    const { table } = this;
    const { view } = table;
    const rows = view.seats.map((name, seat) => {
      const change = (/** @type {string} */ agent) => {
        delete this.seats.dataset.agents; // so that a refused choice is put back
        return table.change("seat", {
          agents: table.view.agents.with(seat, agent),
          person_deals: table.view.person_deals,
        });
      };
      const isFixed = view.is_kept || view.viewers.length > 0;
      const agent = isFixed
        ? view.agents[seat]
        : agentChoice(name, [PERSON, ...view.offered], view.agents[seat], change);
      const key = h("th", { className: "key", scope: "row" }, name);
      key.style.setProperty("--colour", seatColour(name, seat));
      return h(
        "tr",
        {},
        key,
        h("td", {}, agent),
        h("td", { title: "Chance to win, or expected return" }),
        h("td", { title: "Score" }),
      );
    });
    this.seats.dataset.agents = `${view.agents} ${view.viewers}`;
    fill(this.seats, rows);
    this.showScores();
  }

  showScores() {
    const { position, reviewer } = this.table;
    [...this.seats.rows].forEach((row, seat) => {
      row.classList.toggle("to-move", seat === position.mover);
      row.cells[2].textContent = result(reviewer.review, reviewer.review?.wins[position.at]?.[seat]);
      row.cells[3].textContent = `${position.scores[seat] ?? ""}`;
    });
  }

  showPosition() {
    const { position, board, length } = this.table;
    const keys = keysOf(position.moves);
    const buttons = position.moves.map(({ action, label, note }, index) => {
      const made = board.control(action, label, { title: note });
      if (note && position.moves.length <= FEW_MOVES) made.append(" ", h("small", {}, note));
      made.ariaKeyShortcuts = keys[index] ?? null;
      if (keys[index] && keys[index] !== label) made.dataset.key = keys[index];
      return made;
    });
    this.prompt.textContent = position.prompt;
    this.element.dataset.at = `${position.at}`;
    fill(this.moves, buttons);
    if (this.wantsFocus && position.at === length) buttons[0]?.focus({ preventScroll: true });
    this.showEnding();
    this.showScores();
    this.showControls();
  }

  /** The final scoring, which the log may have no room for once there is a review. */
  showEnding() {
    const { table } = this;
    const isOver = table.view.waits_for === "nobody" && table.position.at === table.length;
    const sentences = isOver ? table.log.lines[table.length].told : [];
    const isSecret = isOver && table.view.viewers.length > 0;
    fill(
      this.ending,
      sentences.map((sentence) => h("p", {}, sentence)),
      isSecret && button("Show all", () => table.change("reveal", {})),
    );
    this.ending.scrollTop = this.ending.scrollHeight;
  }

  showControls() {
    const { table } = this;
    const { view, position, length, isFollowing } = table;
    const [isFirst, isLast] = [position.at === 0, position.at === length];
    /** @type {[string, string, (event: MouseEvent) => unknown, boolean][]} */
    const controls = [
      ["|‹", "The start", () => table.go(0), isFirst],
      ["‹", "One action back", () => table.go(table.heading - 1), isFirst],
      [isFollowing ? "Pause" : "Go on", "", () => this.togglePause(), isLast && view.waits_for !== "bot"],
      ["›", "One action on", () => table.go(table.heading + 1), isLast],
      ["›|", "The latest position", () => table.go(Infinity), isLast],
      ["Undo", "", (event) => table.undo(false, event), !(view.can.undo && table.isAtLatest)],
      ["Undo turn", "", (event) => table.undo(true, event), !(view.can.undo && table.isAtLatest)],
      ["Redo", "", (event) => table.redo(event), !(view.can.redo && table.isAtLatest)],
    ];
    if (!this.controls.hasChildNodes())
      fill(
        this.controls,
        controls.map(() => h("button", { type: "button" })),
      );
    controls.forEach(([textContent, title, onclick, disabled], index) => {
      const hidden = view.is_kept && /^(Un|Re)do/.test(textContent);
      const properties = { textContent, title, ariaLabel: title || null, onclick, disabled, hidden };
      Object.assign(this.controls.children[index], properties);
    });
    table.log.list.classList.toggle("unfolding", isFollowing);
    this.state.textContent = this.remark();
    const waitsFor = isLast ? view.waits_for : "";
    this.element.dataset.waitsFor = isFollowing && waitsFor !== "person" && waitsFor !== "nobody" ? "bot" : waitsFor;
  }

  /** On the position, where it is not simply the latest. */
  remark() {
    const { table } = this;
    const better = table.labelOf(table.reviewer.better);
    if (table.isFollowing) return "";
    if (table.position.at === table.length) return table.view.waits_for === "bot" ? "Paused." : "";
    if (better) return `The review prefers ${better}, outlined in green. Playing it starts a side game.`;
    return table.position.moves.length ? "Another move here starts a side game." : "An earlier position.";
  }

  renaming() {
    const { table } = this;
    const name = h("input", { value: table.view.title, required: true, maxLength: 200 });
    const form = h("form", {}, labelled("Name", name, h("button", {}, "Rename")));
    form.onsubmit = async (event) => {
      event.preventDefault();
      form.closest("dialog")?.close();
      table.view.title = await call("rename", { table: table.view.table, title: name.value }, table.leaving);
      this.showGame();
    };
    return form;
  }

  showMenu() {
    const { table } = this;
    const { view } = table;
    /** @type {(name: string, asked?: object) => Promise<any>} */
    const ask = (name, asked) => {
      box.close();
      return table.fresh(() => call(name, { ...table.seen, ...asked }, table.leaving));
    };
    const here = () => ({ at: table.position.at });
    /** @type {(name: string, text?: string) => unknown} */
    const save = (name, text) => text && download(name, text);
    const pace = select(PACES, { value: this.pace });
    pace.onchange = () => localStorage.setItem("pace", `${(this.pace = Number(pace.value))}`);
    const deals = h("input", { type: "checkbox", checked: view.person_deals });
    deals.onchange = () => {
      box.close();
      return table.change("seat", { agents: table.view.agents, person_deals: deals.checked });
    };
    const files = [
      button("Save the game as a replay", async () => save(`${view.table}.json`, await ask("replay_file"))),
      view.can.save_position &&
        button("Save this position", async () => save("position.toml", await ask("position_file", here()))),
      view.can.edit &&
        button("Edit this position", () => ask("draft", here()).then((found) => found && openEditor(found))),
    ];
    const box = dialog(
      view.title,
      h("p", { className: "controls" }, files),
      this.renaming(),
      labelled("The bots' pace", pace),
      view.can.deal && !view.is_kept && labelled("I pick the luck", deals, h("small", {}, "To follow a real table")),
      view.notices.map((notice) => h("p", { className: "notice" }, notice)),
      grid(["Key", "Does"], KEYS),
    );
  }
}
