// Which screen an address shows. Whatever goes wrong on any of them becomes one message.
import { wasCancelled } from "./calls.js";
import { showEditor } from "./editor.js";
import { fill, h, say } from "./elements.js";
import { showLobby } from "./lobby.js";
import { showRun } from "./run.js";
import { showTable } from "./table.js";

/** @type {Record<string, (screen: HTMLElement, leaving: AbortSignal, ...parts: string[]) => Promise<void>>} */
const SCREENS = { table: showTable, run: showRun, editor: showEditor };
let visit = new AbortController();

function route() {
  const screen = /** @type {HTMLElement} */ (document.getElementById("screen"));
  const [name, ...parts] = location.hash.slice(1).split("/").map(decodeURIComponent);
  visit.abort();
  visit = new AbortController();
  say();
  document.querySelector("dialog")?.close();
  document.title = "Durbar";
  fill(screen, h("main", { className: "page" }, h("a", { href: "#", className: "home" }, "Durbar")));
  return (Object.hasOwn(SCREENS, name) ? SCREENS[name] : showLobby)(screen, visit.signal, ...parts);
}

addEventListener("unhandledrejection", (event) => {
  if (!wasCancelled(event.reason)) say(event.reason.message);
  if (wasCancelled(event.reason) || "isStale" in event.reason) event.preventDefault();
});
addEventListener("hashchange", route);
route();
