// A game at the table: which position is shown, and how it moves on. `panels.js` draws what lies around the picture.
import { Log } from "../../replay/log.js";
import { Hints, Reviewer } from "./analysis.js";
import { Board } from "./board.js";
import { call, Refusal, wasCancelled, Work } from "./calls.js";
import { h, say } from "./elements.js";
import { Panels } from "./panels.js";

/**
 * @param {HTMLElement} screen
 * @param {AbortSignal} leaving
 * @param {string} name
 * @param {string} [at]
 */
export async function showTable(screen, leaving, name, at) {
  const opening = new Work(leaving);
  screen.firstElementChild?.append(opening.element);
  const table = new Table(await opening.run("Opening", "view", { table: name }), leaving);
  screen.replaceChildren(table.panels.element);
  table.show(table.view.position);
  history.replaceState(null, "", `#table/${encodeURIComponent(name)}`); // or a reload would go back to `at`
  await (at ? table.go(Number(at)) : table.follow());
}

export class Table {
  /**
   * @param {View} view
   * @param {AbortSignal} leaving
   */
  constructor(view, leaving) {
    this.view = view;
    this.leaving = leaving;
    this.position = view.position;
    /** Whether the game goes on by itself: the bots move, and the picture follows them. */
    this.isFollowing = false;
    this.isChanging = false;
    /** @type {Promise<unknown>} Settles once the latest change is on screen. */
    this.changed = Promise.resolve();
    /** Counts the times that the user went elsewhere, so that whatever was on its way before is dropped. */
    this.errand = 0;
    this.heading = view.position.at;
    this.thinking = new Work(leaving);
    this.board = new Board((action, event) => this.play(action, event));
    this.log = new Log(h("ol", { className: "log", start: 0 }), view.period, (at) => this.go(at));
    this.hints = new Hints(this);
    this.reviewer = new Reviewer(this);
    this.panels = new Panels(this);
    this.take(view);
    addEventListener("focus", () => this.catchUp(), { signal: leaving });
  }

  get length() {
    return this.log.lines.length - 1;
  }

  /** @param {number} [action] One of the position on screen. */
  labelOf(action) {
    return this.position.moves.find((move) => move.action === action)?.label ?? "";
  }

  /** What a call says, so that the server can tell whether this page is up to date. */
  get seen() {
    return { table: this.view.table, version: this.view.version };
  }

  /** @param {View} view */
  take(view) {
    const isForOthers = `${view.viewers}` !== `${this.view.viewers}`;
    this.view = view;
    this.log.write(view.since, view.log);
    if (isForOthers || this.position.at > this.length) this.position = view.position;
    this.reviewer.take(view.review);
    this.panels.showGame();
    if (isForOthers) this.show(view.position); // nothing of the last person's may stay on the screen
  }

  /**
   * @param {Position} position
   * @param {boolean} [showsChanges]
   */
  show(position, showsChanges = false) {
    const isPassing = this.isFollowing && position.at < this.length;
    this.position = isPassing ? { ...position, moves: [] } : position;
    this.heading = position.at;
    this.board.draw(position.picture, this.position.moves, showsChanges);
    this.panels.showPosition();
    this.log.show(position.at);
    this.reviewer.show();
    this.hints.show();
  }

  /**
   * Do some work with the server. If another tab has moved the game on, catch up with it instead.
   * @template T
   * @param {() => Promise<T>} work
   * @param {boolean} [isQuiet] For work that no click asked for.
   */
  async fresh(work, isQuiet = false) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal && error.isStale)) throw error;
      await this.catchUp();
      if (!isQuiet) say(error.message);
    }
  }

  async catchUp() {
    const { version } = this.view;
    /** @type {View} */
    const view = await call("view", { table: this.view.table }, this.leaving);
    if (view.version === version || version !== this.view.version || this.isChanging) return;
    const past = this.log.lines.slice(0, this.position.at + 1);
    const isSamePast = past.every((line, at) => line.said === view.log[at]?.said);
    const wasWatching = !this.isFollowing && this.position.at === this.length;
    this.take(view);
    if (!isSamePast || wasWatching) this.show(view.position);
    else this.panels.showControls();
  }

  pause() {
    this.isFollowing = false;
    this.thinking.cancel();
    return ++this.errand;
  }

  /**
   * Look at the position after so many actions.
   * @param {number} wanted
   */
  async go(wanted) {
    const [errand, at] = [this.pause(), Math.max(0, Math.min(wanted, this.length))];
    this.heading = at;
    const position = await this.positionAt(at);
    if (position && errand === this.errand) this.show(position);
    if (at === this.length && errand === this.errand) await this.follow();
  }

  /**
   * @param {number} at
   * @returns {Promise<Position | undefined>}
   */
  async positionAt(at) {
    if (at === this.length) return this.view.position;
    return this.fresh(() => call("position", { ...this.seen, at }, this.leaving), true);
  }

  /** Show what has happened, step by step, and let the bots move until a person is to. */
  async follow() {
    const errand = this.pause();
    const isCurrent = () => errand === this.errand && !this.leaving.aborted;
    const hasMore = () => this.position.at < this.length || this.view.waits_for === "bot";
    this.isFollowing = hasMore();
    this.panels.showControls();
    try {
      while (isCurrent() && hasMore()) {
        const rest = new Promise((resolve) => setTimeout(resolve, this.delay()));
        if (this.position.at === this.length) await this.advance();
        const position = isCurrent() && (await this.positionAt(this.nextStop()));
        await rest;
        if (position && isCurrent()) this.show(position, this.panels.pace > 0);
      }
    } catch (error) {
      if (!wasCancelled(error)) throw error;
    } finally {
      if (isCurrent()) {
        this.isFollowing = false;
        this.panels.showControls();
      }
    }
  }

  async advance() {
    const mover = this.view.seats[this.view.position.mover];
    const view = await this.fresh(() => this.thinking.run(`${mover} is thinking`, "advance", this.seen), true);
    if (view) this.take(view);
  }

  /** How long the position on screen stays: longer when there is more to read. */
  delay() {
    return this.panels.pace * (1 + Math.min(this.log.lines[this.position.at].told.length, 6) / 2);
  }

  /** The next action that is worth a look: something came of it, or another seat moves next. */
  nextStop() {
    const { lines } = this.log;
    let at = this.panels.pace ? Math.min(this.position.at + 1, this.length) : this.length;
    while (at < this.length && !lines[at].told.length && [-1, lines[at].mover].includes(lines[at + 1].mover)) at++;
    return at;
  }

  /**
   * @param {string} name
   * @param {object} asked
   */
  async change(name, asked) {
    if (this.isChanging) return;
    const changed = this.send(name, asked);
    this.changed = changed.catch(() => {});
    if (await changed) await this.follow();
  }

  /**
   * Returns whether this table has changed.
   * @param {string} name
   * @param {object} asked
   */
  async send(name, asked) {
    const wasFollowing = this.isFollowing;
    this.pause();
    this.isChanging = true;
    /** @type {View | undefined} */
    const view = await this.fresh(async () => {
      try {
        const answer = await call(name, { ...this.seen, ...asked }, this.leaving);
        await this.board.released();
        return answer;
      } finally {
        this.isChanging = false;
      }
    }).catch((error) => {
      this.panels.showGame(); // as it still stands
      if (wasFollowing) this.follow();
      throw error;
    });
    if (!view) {
      this.panels.showControls();
      return false;
    }
    if (view.table !== this.view.table) {
      location.hash = `table/${view.table}`;
      return false;
    }
    say();
    this.take(view);
    this.show(view.position);
    return true;
  }

  /** Undo and redo are not for an earlier position, where it would not be clear what goes. */
  get isAtLatest() {
    return this.isFollowing || this.position.at === this.length;
  }

  /**
   * @param {boolean} whole_turn
   * @param {UIEvent} event
   */
  async undo(whole_turn, event) {
    if (this.view.can.undo && this.isAtLatest && !isRepeat(event)) await this.change("undo", { whole_turn });
  }

  /** @param {UIEvent} event */
  async redo(event) {
    if (this.view.can.redo && this.isAtLatest && !isRepeat(event)) await this.change("redo", {});
  }

  /**
   * @param {number} chosen
   * @param {UIEvent} event
   */
  async play(chosen, event) {
    const isHasty = isRepeat(event) || this.isChanging;
    if (isHasty) await this.changed;
    const action = isHasty ? this.board.secondClick(event) : chosen;
    if (action === undefined) return say("A double click counts as one move. If you meant two, click once more.");
    const { at } = this.position;
    if (at < this.length && this.log.lines[at + 1].said.endsWith(`: ${this.labelOf(action)}`)) return this.go(at + 1);
    this.panels.wantsFocus = event.detail === 0;
    await this.change("move", { at, action });
  }
}

/**
 * The second click of a double click, or a key that is held down.
 * @param {UIEvent} event
 */
function isRepeat(event) {
  return event instanceof KeyboardEvent ? event.repeat : event.detail > 1;
}
