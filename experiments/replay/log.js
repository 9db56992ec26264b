// The log of a game and the graph of its review, for the replay page and the table alike.

/**
 * @typedef {{ said: string, told: string[], mover: number, period: number }} Line
 * @typedef {{ move: number, kind: string, note: string, better?: number | null }} Note
 * @typedef {{ objective: string, wins: number[][], notes: Note[], findings: string[], given_away: number[],
 *   luck: number[] }} Marks
 */

const COLOURS = ["#c93a32", "#b58500", "#1f7a8c", "#4a4a55", "#6b5bb5", "#2e8b57", "#b0467e", "#22201c"];

/**
 * A seat that is called by a colour keeps it.
 * @param {string} name
 * @param {number} seat
 */
export function seatColour(name, seat) {
  return CSS.supports("color", name) ? `color-mix(in srgb, ${name} 80%, black)` : COLOURS[seat % COLOURS.length];
}

/**
 * @param {Element} item
 * @param {string} words
 * @param {string} [className]
 */
function addSentence(item, words, className = "") {
  return item.appendChild(Object.assign(document.createElement("p"), { textContent: words, className }));
}

/**
 * A chance to win, or a return.
 * @param {{ objective?: string } | null} judged A review or a hint.
 * @param {number | undefined} value
 */
export function result(judged, value, digits = 0) {
  if (typeof value !== "number") return "";
  return judged?.objective === "returns"
    ? value.toFixed(Math.abs(value) < 100 ? 2 : 0)
    : `${(100 * value).toFixed(digits)}%`;
}

/**
 * The foot and the top of a review's graph.
 * @param {Marks} marks
 */
function extent({ objective, wins }) {
  const all = objective === "returns" ? wins.flat() : [0, 1];
  return [all.reduce((one, other) => Math.min(one, other)), all.reduce((one, other) => Math.max(one, other))];
}

/** @param {Marks} marks */
export function graphLegend(marks) {
  const shown = marks.objective === "returns" ? "expected returns" : "chances to win";
  const [low, high] = extent(marks).map((end) => result(marks, end));
  return `The graph shows ${shown}, from ${low} to ${high}. Red bars mark blunders, and green ones the luckiest moments.`;
}

/**
 * The move that a review prefers to the one that was made in this position.
 * @param {Marks | null} marks
 * @param {number} at
 */
export function betterMove(marks, at) {
  return marks?.notes.find(({ move }) => move === at + 1)?.better ?? undefined;
}

export class Log {
  /**
   * @param {HTMLElement} list
   * @param {string} period What the game calls one, if it has any.
   * @param {(at: number) => void} pick
   */
  constructor(list, period, pick) {
    this.list = list;
    this.period = period;
    this.pick = pick;
    /** @type {Line[]} */
    this.lines = [];
  }

  /**
   * Replace the lines from `since` on.
   * @param {number} since
   * @param {Line[]} lines
   */
  write(since, lines) {
    while (this.list.children.length > since) this.list.lastElementChild?.remove();
    this.lines = this.lines.slice(0, since).concat(lines);
    lines.forEach((line, offset) => {
      const at = since + offset;
      const item = this.list.appendChild(document.createElement("li"));
      item.textContent = line.said;
      item.classList.toggle("chance", line.mover < 0);
      item.classList.add("unseen");
      item.onclick = () => this.pick(at);
      for (const sentence of line.told) addSentence(item, sentence);
      if (this.period && line.period !== this.lines[at - 1]?.period) {
        addSentence(item, `${this.period} ${line.period}`, "period");
      }
    });
  }

  /** @param {Note[]} notes */
  annotate(notes) {
    for (const old of this.list.querySelectorAll(".note")) old.remove();
    for (const { move, kind, note, better } of notes.filter(({ move }) => this.list.children[move])) {
      const sentence = addSentence(this.list.children[move], note, `note ${kind}`);
      this.list.children[move].querySelector(".period")?.before(sentence);
      if (typeof better !== "number") continue;
      const link = Object.assign(document.createElement("button"), { textContent: "Show it", type: "button" });
      link.onclick = (event) => {
        event.stopPropagation();
        this.pick(move - 1);
      };
      sentence.append(" ", link);
    }
  }

  /** @param {number} at */
  show(at) {
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = /** @type {HTMLElement} */ (this.list.children[at]);
    item.setAttribute("aria-current", "step");
    [...this.list.children].forEach((line, number) => line.classList.toggle("unseen", number > at));
    this.list.scrollTop = item.offsetTop - Math.max(0, 0.7 * (this.list.clientHeight - item.clientHeight));
  }

  /**
   * The start of the next period, or with -1 of the one before.
   * @param {number} at
   * @param {number} direction
   */
  leap(at, direction) {
    const period = direction > 0 ? this.lines[at].period + 1 : this.lines[Math.max(at - 1, 0)].period;
    const start = this.lines.findIndex((line) => line.period >= period);
    return start < 0 ? this.lines.length - 1 : start;
  }
}

/**
 * Each seat's chance to win. Returns a function that moves the cursor.
 * @param {SVGElement} graph
 * @param {Marks} marks
 * @param {Line[]} lines
 * @param {string[]} seats
 * @param {(at: number) => void} pick
 */
export function drawGraph(graph, marks, lines, seats, pick) {
  const last = marks.wins.length - 1;
  const [low, high] = extent(marks);
  /** @type {(points: number[][], colour: string, width: number) => Element} */
  const draw = (points, colour, width) => {
    const line = graph.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "polyline"));
    line.setAttribute("points", points.join(" "));
    Object.assign(line.style, { stroke: colour, strokeWidth: width });
    return line;
  };
  /** @type {(at: number, colour: string, width: number) => Element} */
  const bar = (at, colour, width) =>
    draw(
      [
        [at, -2],
        [at, 102],
      ],
      colour,
      width,
    );
  graph.replaceChildren();
  graph.ariaLabel = graphLegend(marks);
  graph.setAttribute("viewBox", `0 -2 ${last} 104`);
  lines.forEach((line, at) => at && line.period !== lines[at - 1].period && bar(at, "#e6e3dd", 1));
  for (const { move, kind } of marks.notes) {
    if (kind === "blunder" || kind === "luck") bar(move, kind === "luck" ? "#2e8b6a55" : "#c0392b77", 4);
  }
  seats.forEach((name, seat) => {
    draw(
      marks.wins.map((wins, at) => [at, (100 * (high - wins[seat])) / (high - low || 1)]),
      seatColour(name, seat),
      1.5,
    );
  });
  graph.onclick = (event) => {
    pick(Math.round((last * (event.clientX - graph.getBoundingClientRect().left)) / graph.clientWidth));
  };
  const cursor = bar(0, "#22201c", 1);
  return (/** @type {number} */ at) => cursor.setAttribute("transform", `translate(${at})`);
}
