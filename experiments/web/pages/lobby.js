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
  const replays = lobby.replays.map(({ path, game, agents, problem }) => [
    problem ? path : button(path, () => open("open_replay", { path }), { className: "link" }),
    problem ? h("p", { className: "problem" }, problem) : game,
    agents.join(", "),
  ]);
  const left = [
    section("New game", newGameForm(lobby, leaving, open)),
    section("Open a file", labelled("A replay or a position", file), h("p", { className: "faint" }, limits)),
  ];
  const right = [
    section("Your games", tables(lobby)),
    lobby.left_out !== "" && h("p", { className: "notice" }, lobby.left_out),
    section(`Runs and studies in ${lobby.folder}`, runs(lobby, leaving)),
    replays.length > 0 && section("Replay files", list(["File", "Game", "Seats"], replays)),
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

/** @param {Parameters<typeof grid>} content */
function list(...content) {
  return h("div", { className: "scrolling" }, grid(...content));
}

/** @param {Lobby} lobby */
function tables({ tables }) {
  if (!tables.length) return h("p", { className: "faint" }, "None yet. Every game is kept here, move by move.");
  return h("div", { className: "games" }, list(["Game", "Seats", "Now", "Changed", ""], tables.map(tableRow)));
}

/** @param {Lobby["tables"][number]} listed */
function tableRow({ table, title, status, agents, changed }) {
  const link = h("a", { href: `#table/${encodeURIComponent(table)}` }, title);
  const rename = async () => {
    const typed = prompt("A name for this game", link.text)?.trim();
    if (typed) link.text = await call("rename", { table, title: typed });
  };
  const remove = async () => {
    if (!confirm(`Delete ${link.text}?`)) return;
    await call("delete", { table });
    link.closest("tr")?.remove();
  };
  return [
    link,
    agents.join(", "),
    status,
    changed && new Date(1000 * changed).toLocaleString([], { dateStyle: "short", timeStyle: "short" }),
    [button("Rename", rename, { className: "link" }), " ", button("Delete", remove, { className: "link" })],
  ];
}

/**
 * @param {Lobby} lobby
 * @param {AbortSignal} leaving
 */
function runs({ runs }, leaving) {
  if (!runs.length) return h("p", { className: "faint" }, "None. Give `durbar serve` the folder that holds your runs.");
  const rows = runs.map(({ path, kind, variants, agents, status, report }) => [
    kind === "run" ? h("a", { href: `#run/${encodeURIComponent(path)}` }, path) : path,
    kind,
    variants.length > 1 ? `${variants.length} variants` : variants[0],
    agents.join(", "),
    status,
    reportLink(path, report, leaving),
  ]);
  return list(["Folder", "Kind", "Game", "Agents", "Status", ""], rows);
}
