// The form for a new game. The server says what parameters a game has, and who can play it.
import { upload, wasCancelled, Work } from "./calls.js";
import { openEditor } from "./editor.js";
import { agentChoice, button, capital, fill, h, labelled, PERSON, select } from "./elements.js";

/**
 * @param {Lobby} lobby
 * @param {AbortSignal} leaving
 * @param {(name: string, asked: object) => Promise<void>} open
 */
export function newGameForm(lobby, leaving, open) {
  const work = new Work(leaving);
  const game = select([...lobby.games.map(({ name, title }) => [name, title]), ["", "One of OpenSpiel's…"]]);
  const [settings, seats] = [h("div"), h("div", { className: "seating" })];
  const seed = h("input", { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "new" });
  const start = h("button", { className: "main" }, "Start");
  const edit = button("Set up a position…", async () => (await described) && openEditor(draft, true), { hidden: true });
  const form = h("form", {}, labelled("Game", game), settings, seats, h("p", {}, start, " ", edit), work.element);
  /** Whether the latest settings make a game. A click waits for it, since leaving a field changes them. */
  let described = Promise.resolve(false);
  let draft = { game: "" };
  /** @type {HTMLSelectElement[]} */
  let agents = [];
  /** @type {string[]} By seat: those that the user chose, which outlast a change of parameters. */
  let picked = [];
  /** @type {() => Promise<object>} */
  let choice;

  const describe = () => (described = load());

  async function load() {
    seats.inert = true;
    try {
      const found = await work.run("Loading the game", "describe", await choice());
      const offered = [PERSON, ...found.offered];
      agents = found.seats.map((/** @type {string} */ name, /** @type {number} */ seat) =>
        agentChoice(name, offered, picked[seat] ?? offered[Math.min(seat, 1)], (agent) => (picked[seat] = agent)),
      );
      const caveat = found.caveat && h("p", { className: "notice" }, found.caveat);
      fill(
        seats,
        agents.map((list, seat) => labelled(found.seats[seat], list)),
        caveat,
      );
      edit.hidden = !(draft = found.draft);
      seats.inert = false;
      return true;
    } catch (error) {
      if (wasCancelled(error) && !work.latest.signal.aborted) return false; // a later change is being loaded
      const words = wasCancelled(error) ? "Cancelled." : /** @type {Error} */ (error).message;
      fill(seats, h("p", { className: "problem", role: "alert" }, words, " ", button("Try again", describe)));
      seats.inert = false;
      return false;
    }
  }

  game.onchange = () => {
    const chosen = lobby.games.find(({ name }) => name === game.value);
    choice = chosen ? ourSettings(chosen, settings, seed, lobby) : otherSettings(settings, seed, lobby);
    picked = [];
    describe();
  };
  settings.onchange = (event) => {
    if (event.target !== seed) describe();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!(await described)) return;
    const asked = { agents: agents.map((list) => list.value), seed: seed.value ? Number(seed.value) : null };
    await open("new_game", { ...(await choice()), ...asked });
  };
  game.dispatchEvent(new Event("change"));
  return form;
}

/**
 * Fills `settings`, and returns a function that reads them.
 * @param {Game} game
 * @param {HTMLElement} settings
 * @param {HTMLElement} seed
 * @param {Lobby} lobby
 */
function ourSettings(game, settings, seed, lobby) {
  const players = select(
    game.counts.map((count) => [count]),
    { value: game.players },
  );
  const inputs = game.parameters.map(({ default: value, description }) => {
    const type = { boolean: "checkbox", number: "number" }[/** @type {string} */ (typeof value)] ?? "text";
    return h("input", { type, value, checked: value === true, step: "any", title: description });
  });
  const rows = game.parameters.map(({ name, description }, index) =>
    labelled(capital(name.replaceAll("_", " ")), inputs[index], h("small", {}, description)),
  );
  const file = h("input", { type: "file" });
  /** @type {Promise<object> | null} */
  let components = null;
  const named = h("small");
  /** @param {File} [chosen] */
  const take = (chosen) => {
    components = chosen ? upload(chosen, lobby.limits.bytes) : null;
    file.value = ""; // so that a mended file can be chosen again
    const drop = () => (take(), settings.dispatchEvent(new Event("change")));
    fill(named, chosen ? [chosen.name, " ", button("Remove", drop, { className: "link" })] : []);
  };
  file.onchange = () => take(file.files?.[0]);
  const more = h("details", {}, h("summary", {}, "Parameters"), rows, labelled("Seed", seed));
  const count = game.counts.length > 0 && labelled("Players", players);
  fill(settings, count, game.has_components && [labelled("Component file", file), named], more);
  return async () => {
    const given = game.parameters.flatMap(({ name, default: usual }, index) => {
      const value = typeof usual === "boolean" ? `${inputs[index].checked}` : inputs[index].value.trim();
      return value === "" || value === `${usual}` ? [] : [`${name}=${value}`];
    });
    if (count) given.unshift(`players=${players.value}`);
    return { game: `${game.name}(${given.join(",")})`, components: await components };
  };
}

/**
 * @param {HTMLElement} settings
 * @param {HTMLElement} seed
 * @param {Lobby} lobby
 */
function otherSettings(settings, seed, lobby) {
  const names = h(
    "datalist",
    { id: "others" },
    lobby.others.map((value) => h("option", { value })),
  );
  const typed = h("input", { value: "tic_tac_toe", required: true, spellcheck: false });
  typed.setAttribute("list", names.id);
  fill(settings, labelled("Its name", typed, h("small", {}, "Such as pig(players=3)")), names, labelled("Seed", seed));
  return async () => ({ game: typed.value });
}
