// The first screen: a new game, the games at the table, and what the folder holds.
import { call, upload, Work } from "./calls.js";
import { button, fill, grid, h, labelled, say } from "./elements.js";
import { newGameForm } from "./new-game.js";
import { reportLink } from "./run.js";

/**
 * @param {HTMLElement} screen
 * @param {AbortSignal} leaving
 */
export async function showLobby(screen, leaving) {
  /** @type {Lobby} */
  const lobby = await call("lobby", {}, leaving);
  const work = new Work(leaving);
  /** @type {(name: string, asked: object) => Promise<void>} */
  const open = async (name, asked) => {
    say();
    location.hash = `table/${await work.run("Opening", name, asked)}`;
  };
  const file = h("input", { type: "file" });
  file.onchange = async () => {
    const [chosen] = file.files ?? [];
    file.value = ""; // so that a mended file can be chosen again
    if (chosen) await open("open_file", await upload(chosen, lobby.limits.bytes));
  };
  const { bytes, simulations, rollouts } = lobby.limits;
  const limits =
    `Files may have ${bytes.toLocaleString()} bytes, agents ${simulations.toLocaleString()} simulations, ` +
    `and hints ${rollouts.toLocaleString()} rollouts.`;
  const replays = lobby.replays.map(({ path, game, agents }) => [
    button(path, () => open("open_replay", { path }), { className: "link" }),
    game,
    agents.join(", "),
  ]);
  const left = [
    section("New game", newGameForm(lobby, leaving, open)),
    section("Open a file", labelled("A replay or a position", file), h("p", { className: "faint" }, limits)),
  ];
  const right = [
    section("Your games", tables(lobby)),
    section(`Runs in ${lobby.folder}`, runs(lobby, work)),
    replays.length > 0 && section("Replay files", grid(["File", "Game", "Seats"], replays)),
  ];
  const columns = h("div", { className: "columns" }, h("div", {}, left), h("div", {}, right));
  work.element.classList.add("floating");
  fill(screen, h("main", { className: "page" }, h("h1", { className: "home" }, "Durbar"), columns, work.element));
}

/**
 * @param {string} title
 * @param {...Node} content
 */
function section(title, ...content) {
  return h("section", {}, h("h2", {}, title), ...content);
}

/** @param {Lobby} lobby */
function tables({ tables }) {
  if (!tables.length) return h("p", { className: "faint" }, "None yet. Every game is kept here, move by move.");
  /** @type {(table: string, title: string, event: Event) => Promise<void>} */
  const remove = async (table, title, event) => {
    if (!confirm(`Delete ${title}?`)) return;
    await call("delete", { table });
    /** @type {Element} */ (event.target).closest("tr")?.remove();
  };
  const rows = tables.map(({ table, title, status, agents, changed }) => [
    h("a", { href: `#table/${encodeURIComponent(table)}` }, title),
    agents.join(", "),
    status,
    changed && new Date(1000 * changed).toLocaleString([], { dateStyle: "short", timeStyle: "short" }),
    button("Delete", (event) => remove(table, title, event), { className: "link", "aria-label": `Delete ${title}` }),
  ]);
  return h("div", { className: "scrolling" }, grid(["Game", "Seats", "Now", "Changed", ""], rows));
}

/**
 * @param {Lobby} lobby
 * @param {Work} work
 */
function runs({ runs }, work) {
  if (!runs.length) return h("p", { className: "faint" }, "None. Give `durbar serve` the folder that holds your runs.");
  const rows = runs.map(({ path, kind, variants, agents, games, has_report }) => [
    kind === "run" ? h("a", { href: `#run/${encodeURIComponent(path)}` }, path) : path,
    variants.length > 1 ? `${variants.length} variants` : (variants[0] ?? kind),
    agents.join(", "),
    games?.toLocaleString(),
    (has_report || ["run", "balance"].includes(kind)) && reportLink(path, has_report, work),
  ]);
  return h("div", { className: "scrolling" }, grid(["Folder", "Game", "Agents", "Games", ""], rows));
}
