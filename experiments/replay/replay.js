// The replay page. It is written into the page after log.js, without its import.
import { betterMove, drawGraph, graphLegend, Log, result, seatColour } from "./log.js";

const $ = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));
const bytes = Uint8Array.from(atob($("game").textContent), (letter) => letter.charCodeAt(0));
/**
 * @type {{ pieces: string[], frames: { scores: number[], picture: number[] }[], log: import("./log.js").Line[],
 *   seats: string[], period: string, review: import("./log.js").Marks | null }}
 */
const game = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const last = game.frames.length - 1;
const log = new Log($("log"), game.period, show);
let now = 0;
let timer = 0;

log.write(0, game.log);
log.annotate(game.review?.notes ?? []);
const moveCursor = game.review && drawGraph($("graph"), game.review, game.log, game.seats, show);
if (game.review) $("legend").textContent = graphLegend(game.review);
document.querySelectorAll("td.key").forEach((key, seat) => {
  /** @type {HTMLElement} */ (key).style.setProperty("--colour", seatColour(game.seats[seat], seat));
});

/** @param {number} at */
function show(at) {
  now = $("slider").value = Math.max(0, Math.min(last, at));
  const { picture, scores } = game.frames[now];
  $("picture").innerHTML = picture.map((piece) => game.pieces[piece]).join("");
  for (const mark of $("picture").querySelectorAll("[data-moves]")) {
    mark.classList.toggle("better", mark.dataset.moves.split(" ").includes(`${betterMove(game.review, now)}`));
  }
  document.querySelectorAll("td.score").forEach((cell, seat) => (cell.textContent = `${scores[seat]}`));
  document.querySelectorAll("td.chance").forEach((cell, seat) => {
    cell.textContent = result(game.review, game.review?.wins[now][seat]);
  });
  moveCursor?.(now);
  $("where").textContent = `After action ${now} of ${last}`;
  log.show(now);
  if (now === last && timer) toggle();
}

function toggle() {
  clearInterval(timer);
  timer = timer ? 0 : setInterval(() => show(now + 1), 350);
  $("play").textContent = timer ? "pause" : "play";
}

/** @type {Record<string, () => void>} */
const moves = {
  earlier: () => show(log.leap(now, -1)),
  back: () => show(now - 1),
  play: toggle,
  next: () => show(now + 1),
  later: () => show(log.leap(now, 1)),
};
/** @type {Record<string, () => void>} */
const keys = {
  PageUp: moves.earlier,
  ArrowLeft: moves.back,
  ArrowRight: moves.next,
  PageDown: moves.later,
  Home: () => show(0),
  End: () => show(last),
};
for (const id in moves) $(id).onclick = moves[id];
document.onkeydown = (event) => {
  if (keys[event.key]) event.preventDefault();
  keys[event.key]?.();
};
$("slider").max = last;
$("slider").oninput = () => show(Number($("slider").value));
show(Number(location.hash.slice(1)) || 0);
