// Entering a position by clicking. The game draws the draft, and says what each click does to it.
import { Board } from "./board.js";
import { Refusal, Work } from "./calls.js";
import { button, download, fill, h, recall, remember, say } from "./elements.js";

/** @typedef {{ game: string, components?: object }} Draft */

const DRAFTS_KEPT = 100; // for each game, to undo through
const ADVICE =
  "Enter the start of a turn. To reach a later point of it, seat people at the table, " +
  "tick “I pick the luck” under “Save and more”, and play on.";

/**
 * Each game keeps its drafts, the latest last, so that opening one loses no other.
 * @param {Draft} draft
 * @param {boolean} [isBlank] Then one that is half entered goes on instead.
 */
export function openEditor(draft, isBlank = false) {
  const key = `drafts ${JSON.stringify([draft.game, draft.components])}`;
  const drafts = recall(key) ?? [];
  if (!isBlank || !drafts.length) remember(key, [...drafts, draft]);
  sessionStorage.setItem("editing", key);
  location.hash = "editor";
}

/**
 * @param {HTMLElement} screen
 * @param {AbortSignal} leaving
 */
export async function showEditor(screen, leaving) {
  const key = sessionStorage.getItem("editing") ?? "";
  if (!recall(key)) throw new Refusal("There is no position to edit. Choose a game, and Set up a position.");
  const editor = new Editor(key, leaving);
  fill(screen, editor.element);
  await editor.inTurn(() => editor.change(editor.drafts));
}

class Editor {
  /**
   * @param {string} key
   * @param {AbortSignal} leaving
   */
  constructor(key, leaving) {
    this.key = key;
    /** @type {Draft[]} */
    this.drafts = recall(key);
    this.file = "";
    /** @type {Promise<unknown>} */
    this.steps = Promise.resolve();
    this.work = new Work(leaving);
    this.board = new Board((edit) => this.inTurn(() => this.change([...this.drafts, this.draft], edit)));
    this.verdict = h("div", { role: "status" });
    this.uses = [
      button("Play from here", () => this.inTurn(() => this.play()), { className: "main" }),
      button("Save as a file", () => this.inTurn(() => this.file && download("position.toml", this.file))),
    ];
    const undo = button("Undo", () => this.inTurn(() => this.drafts[1] && this.change(this.drafts.slice(0, -1))));
    const clear = button("Start afresh", () => this.inTurn(() => this.change([...this.drafts, this.blank])));
    const home = h("header", {}, h("a", { href: "#", className: "home" }, "Durbar"), h("h1", {}, "Set up a position"));
    const side = h(
      "aside",
      {},
      h("p", { className: "faint" }, ADVICE),
      h("p", { className: "controls" }, undo, clear),
      h("p", { className: "controls" }, this.uses),
      this.work.element,
      this.verdict,
    );
    // The side comes first, so that Tab reaches it before the picture's many buttons.
    this.element = h("main", { className: "table editor" }, home, side, this.board.element);
  }

  get draft() {
    return this.drafts[this.drafts.length - 1];
  }

  get blank() {
    return { game: this.draft.game, components: this.draft.components };
  }

  /**
   * Each step waits for the one before, so that no quick click is lost.
   * @param {() => unknown} step
   */
  inTurn(step) {
    this.steps = this.steps.catch(() => {}).then(step);
    return this.steps;
  }

  async play() {
    location.hash = `table/${await this.work.run("Opening", "open_draft", { draft: this.draft })}`;
  }

  /**
   * Keep these drafts, with the edit made to the last, unless the game refuses it.
   * @param {Draft[]} drafts
   * @param {number} [edit]
   */
  async change(drafts, edit) {
    const found = await this.work.run("Drawing", "edit", { draft: drafts.at(-1), edit });
    this.drafts = drafts.with(-1, found.draft).slice(-DRAFTS_KEPT);
    this.file = found.file;
    remember(this.key, this.drafts);
    say();
    await this.board.released();
    this.draw(found.picture, found.edits);
    for (const use of this.uses) use.disabled = Boolean(found.problem);
    fill(
      this.verdict,
      found.problem && h("p", { className: "problem" }, `This is not a possible position yet: ${found.problem}.`),
      (found.notices ?? []).map((/** @type {string} */ notice) => h("p", { className: "notice" }, notice)),
    );
  }

  /**
   * @param {string} picture
   * @param {string[]} edits
   */
  draw(picture, edits) {
    const { board } = this;
    const focused = document.activeElement?.getAttribute("data-moves");
    const moves = edits.map((label, action) => ({ action, label }));
    board.draw(picture, moves);
    for (const mark of board.marks()) {
      Object.assign(mark, { tabIndex: 0, role: "button" });
      if (mark.dataset.moves === focused) mark.focus({ preventScroll: true });
    }
    board.picture.firstElementChild?.setAttribute("role", "group"); // an image hides its buttons from screen readers
  }
}
