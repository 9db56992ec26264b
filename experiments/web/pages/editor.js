// Entering a position by clicking. The game draws the draft, and says what each click does to it.
import { Board } from "./board.js";
import { Refusal, Work } from "./calls.js";
import { button, download, fill, h } from "./elements.js";

/** @param {object} draft */
export function openEditor(draft) {
  sessionStorage.setItem("draft", JSON.stringify(draft));
  location.hash = "editor";
}

/**
 * @param {HTMLElement} screen
 * @param {AbortSignal} leaving
 */
export async function showEditor(screen, leaving) {
  let draft = JSON.parse(sessionStorage.getItem("draft") ?? "null");
  if (!draft) throw new Refusal("There is no position to edit in this tab. Choose a game, and Set up a position.");
  const [work, verdict] = [new Work(leaving), h("div", { role: "status" })];
  let edits = Promise.resolve(); // each waits for the one before, so that no quick click is lost
  /** @type {object[]} */
  const earlier = [];
  /** @type {(step: () => Promise<void>) => Promise<void>} */
  const inTurn = (step) => (edits = edits.catch(() => {}).then(step));
  const board = new Board((edit) => inTurn(() => (earlier.push(draft), change(edit))));
  const undo = () => inTurn(() => ((draft = earlier.pop() ?? draft), change()));
  const clear = () =>
    inTurn(() => (earlier.push(draft), (draft = { game: draft.game, components: draft.components }), change()));

  /** @param {number} [edit] */
  async function change(edit) {
    const found = await work.run("Drawing", "edit", { draft, edit });
    const focused = document.activeElement?.getAttribute("data-moves");
    sessionStorage.setItem("draft", JSON.stringify((draft = found.draft)));
    /** @type {string[]} */
    const labels = found.edits;
    board.draw(
      found.picture,
      labels.map((label, action) => ({ action, label })),
    );
    for (const mark of board.marks()) {
      Object.assign(mark, { tabIndex: 0, role: "button" });
      if (mark.dataset.moves === focused) mark.focus();
    }
    board.picture.firstElementChild?.setAttribute("role", "group"); // an image would hide its buttons from screen readers
    const start = async () => (location.hash = `table/${await work.run("Opening", "open_draft", { draft })}`);
    const disabled = Boolean(found.problem);
    fill(
      verdict,
      h("p", {}, button("Play from here", start, { className: "main", disabled })),
      h(
        "p",
        {},
        button("Save as a file", () => download("position.toml", found.file), { disabled }),
      ),
      disabled && h("p", { className: "problem" }, `This is not a possible position yet: ${found.problem}.`),
      (found.notices ?? []).map((/** @type {string} */ notice) => h("p", { className: "notice" }, notice)),
    );
  }

  const advice =
    "Enter the start of a turn. To reach a later point of it, seat people at the table, " +
    "tick “I pick the luck” under “Save and more”, and play on.";
  const home = h("header", {}, h("a", { href: "#", className: "home" }, "Durbar"), h("h1", {}, "Set up a position"));
  const side = h(
    "aside",
    {},
    h("p", { className: "faint" }, advice),
    h("p", {}, button("Undo", undo), " ", button("Start afresh", clear)),
    work.element,
    verdict,
  );
  fill(screen, h("main", { className: "table editor" }, home, board.element, side));
  await change();
}
