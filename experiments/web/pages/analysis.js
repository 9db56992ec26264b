// Asking an agent: about the position on screen, and about the whole game.
import { betterMove, drawGraph, graphLegend, result } from "../../replay/log.js";
import { wasCancelled, Work } from "./calls.js";
import { agentChoice, button, fill, grid, h, labelled, percent, recall, remember, select } from "./elements.js";

/** @typedef {import("./table.js").Table} Table */

const BROWSING = 250; // milliseconds on one earlier position, before it is worth asking about
const ROLLOUTS = [[200], [1000, "1,000"], [10000, "10,000"]];

/** While its tab is open, it asks about every position with a move to choose. */
export class Hints {
  /** @param {Table} table */
  constructor(table) {
    const { offered, can } = table.view;
    const key = `adviser ${table.view.table}`;
    this.table = table;
    this.work = new Work(table.leaving);
    /** Rollouts go on while the user looks elsewhere, and the server keeps them. */
    this.rolling = new Work(table.leaving);
    this.asked = "";
    this.agent = agentChoice("Adviser", offered, recall(key) ?? offered[0], async (agent) => {
      await this.ask();
      remember(key, agent);
    });
    const rollouts = select(ROLLOUTS, { "aria-label": "Rollouts" });
    this.roll = button("Roll out", () => this.rollOut(Number(rollouts.value)), { title: "Play each move that often" });
    const controls = h("div", { className: "controls" }, this.agent, can.roll_out && [this.roll, rollouts]);
    this.answer = h("div");
    this.element = h("div", { className: "pane hint" }, controls, this.rolling.element, this.work.element, this.answer);
  }

  show() {
    const { position, view } = this.table;
    const isWanted = !this.element.hidden && position.moves.length > 0 && position.mover >= 0;
    const question = isWanted ? `${view.version} ${position.at}` : "";
    this.roll.disabled = this.agent.disabled = !isWanted;
    if (question === this.asked && isWanted) return;
    this.asked = question;
    this.work.cancel();
    this.table.board.point("best");
    fill(this.answer, !isWanted && h("p", { className: "faint" }, "A hint comes when there is a move to choose."));
    const wait = position.at < this.table.length ? BROWSING : 0;
    if (isWanted) setTimeout(() => question === this.asked && this.ask(), wait);
  }

  /**
   * @param {Work} work
   * @param {number} rollouts
   * @returns {Promise<Hint | undefined>}
   */
  fetch(work, rollouts) {
    const { table } = this;
    const asked = { ...table.seen, at: table.position.at, agent: this.agent.value, rollouts };
    return table.fresh(() => work.run("Thinking", "hint", asked), true);
  }

  async ask() {
    const found = await this.fetch(this.work, 0);
    if (found) this.draw(found);
  }

  /** @param {number} rollouts */
  async rollOut(rollouts) {
    await this.fetch(this.rolling, rollouts);
    if (this.asked) await this.ask();
  }

  /** @param {Hint} found */
  draw(found) {
    const { table } = this;
    const { rollouts } = found;
    const [best] = found.moves;
    /** @type {(value?: number, low?: number, high?: number) => (string | Node)[]} */
    const estimate = (value, ...ends) => {
      const range = ends.map((end) => result(found, end, 1).replace("%", ""));
      return [
        result(found, value, 1),
        rollouts ? h("small", {}, range.join(found.objective === "returns" ? " to " : "–")) : "",
      ];
    };
    /** @type {[string, string, unknown, (row: Advice) => (string | Node)[]][]} */
    const columns = [
      ["Wins", "The mover's chance to win", best.win, (row) => estimate(row.win, row.ci_low, row.ci_high)],
      ["Return", "What the mover can expect", best.return, (row) => estimate(row.return, row.ci_low, row.ci_high)],
      [
        "Gap",
        "To the best move",
        best.gap,
        (row) => (row === best ? [] : estimate(row.gap, row.gap_low, row.gap_high)),
      ],
      ["Lead", "Final points over the table's mean", best.lead, (row) => [row.lead?.toFixed(1) ?? ""]],
      ["Prior", "How likely the agent is to choose it at first sight", best.prior, (row) => [percent(row.prior)]],
      ["Visits", "Playouts that the agent gave it", rollouts ? null : best.visits || null, (row) => [`${row.visits}`]],
    ];
    const known = columns.filter(([, , value]) => typeof value === "number");
    const rows = found.moves.map((row) => [
      table.board.control(row.action, table.labelOf(row.action), { className: "link" }),
      ...known.map(([, , , cell]) => cell(row)),
    ]);
    const advice = grid(["Move", ...known.map(([name, title]) => h("abbr", { title }, name))], rows);
    [...advice.tBodies[0].rows].forEach((row, index) => {
      const { move, turn = "" } = found.moves[index];
      const rest = h(
        "td",
        { colSpan: 1 + known.length },
        h("small", {}, `then ${turn.slice(move.length + 2).replaceAll("_", " ")}`),
      );
      if (turn.startsWith(`${move}, `)) row.after(h("tr", { className: "then" }, rest));
    });
    const findings = [...found.findings, ...(rollouts ? [`Ranges are 95% intervals, from ${rollouts} rollouts.`] : [])];
    fill(
      this.answer,
      advice,
      findings.map((finding) => h("p", { className: "faint" }, finding)),
    );
    table.board.point("best", best.action);
  }
}

/** A finished game is reviewed at once, and any other on request. */
export class Reviewer {
  /** @param {Table} table */
  constructor(table) {
    const { judges } = table.view;
    this.table = table;
    this.work = new Work(table.leaving);
    /** @type {Review | null} */
    this.review = null;
    /** The log of the game that it is about. */
    this.game = "";
    /** @type {(at: number) => void} */
    this.moveCursor = () => {};
    this.graph = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.graph.role = "img";
    this.graph.setAttribute("preserveAspectRatio", "none");
    this.graph.classList.add("graph");
    this.judge = agentChoice("Judge", judges, judges[0] ?? "");
    this.rollouts = select([[0, "none"], ...ROLLOUTS], { value: 1000 });
    const start = button("Review", () => this.ask());
    const controls = h("div", { className: "controls" }, this.judge, labelled("Rollouts", this.rollouts), start);
    this.findings = h("div");
    this.unfinished = h(
      "p",
      { className: "notice", hidden: true },
      "This review is unfinished: no rollouts have checked its moves, so it calls none a blunder.",
    );
    this.overview = h("div", {}, this.unfinished, this.work.element);
    this.element = h("div", { className: "pane review" }, this.findings, controls);
  }

  /** @param {Review | null} review The one that the server keeps. */
  take(review) {
    const { view, log } = this.table;
    const game = log.lines.map((line) => line.said).join("\n");
    if (game === this.game) return;
    this.game = game;
    this.work.cancel();
    this.draw(review);
    if (!review && view.waits_for === "nobody" && view.can.roll_out && this.judge.value) this.ask();
  }

  async ask() {
    const { table } = this;
    const asked = { ...table.seen, agent: this.judge.value, rollouts: Number(this.rollouts.value) };
    try {
      const hear = (/** @type {News} */ { early }) => early && !this.review?.is_finished && this.draw(early);
      const review = await table.fresh(() => this.work.run("Reviewing", "review", asked, hear), true);
      if (review) this.draw(review);
    } catch (error) {
      if (!wasCancelled(error)) throw error;
    }
  }

  /** @param {Review | null} review */
  draw(review) {
    const { table } = this;
    const go = (/** @type {number} */ at) => table.go(at);
    this.review = review;
    table.log.annotate(review?.notes ?? []);
    this.graph.remove();
    this.unfinished.hidden = review?.is_finished ?? true;
    fill(this.findings, h("p", { className: "faint" }, "A review finds the game's blunders and its luck."));
    if (!review) return;
    this.overview.prepend(this.graph);
    this.moveCursor = drawGraph(this.graph, review, table.log.lines, table.view.seats, go);
    const findings = review.findings.map((finding) => {
      const [, when, move, rest] = /^(Action (\d+)[^:]*)(:.*)/s.exec(finding) ?? [];
      return h("p", {}, when ? [button(when, () => go(Number(move) - 1), { className: "link" }), rest] : finding);
    });
    const sums = table.view.seats.map((name, seat) => [
      name,
      result(review, review.given_away[seat]),
      (review.luck[seat] > 0 ? "+" : "") + result(review, review.luck[seat]),
    ]);
    const legend = `By ${review.judge}. ${graphLegend(review)} The table adds up the changes.`;
    fill(this.findings, findings, grid(["", "Given away", "Luck"], sums), h("p", { className: "faint" }, legend));
    this.show();
    table.panels.showScores();
    table.panels.showControls();
    table.log.show(table.position.at);
  }

  /** The move that it prefers to the one that was made in the position on screen. */
  get better() {
    return betterMove(this.review, this.table.position.at);
  }

  show() {
    this.moveCursor(this.table.position.at);
    this.table.board.point("better", this.better);
  }
}
