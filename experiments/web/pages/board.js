// A game's picture. It says what can be clicked: `data-moves` holds a piece's actions, and `data-zoom` a small part.
// `engine/svg.py` explains `data-asks` and `data-again`.
import { button, dialog, fill, h } from "./elements.js";

const MOST_FRESH = 80; // changed shapes; with more, the whole picture has changed
const WIDEST_FRESH = 130; // pixels; anything wider is no piece
export const ZOOM_STEP = 1.5;
const MOST_ZOOM = ZOOM_STEP ** 4;

export class Board {
  /** @param {(action: number, event: UIEvent) => unknown} choose */
  constructor(choose) {
    this.choose = choose;
    this.picture = h("div", { className: "picture" }, h("pre"));
    this.menu = h("div", { className: "menu", popover: "auto" });
    this.glows = h("div");
    this.scale = 1;
    const zooms = h(
      "div",
      { className: "zooms" },
      button("+", () => this.zoomBy(ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("−", () => this.zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
    );
    this.element = h("div", { className: "board" }, zooms, this.picture, this.glows, this.menu);
    /** @type {Move[]} */
    this.moves = [];
    /** Settles when the latest press on the picture ends. */
    this.pressing = Promise.resolve();
    this.picture.addEventListener("click", (event) => this.click(event));
    this.picture.addEventListener("pointerdown", (event) => this.press(event));
    this.picture.addEventListener("keydown", (event) => {
      if (![" ", "Enter"].includes(event.key)) return;
      event.preventDefault();
      this.click(event);
    });
    this.picture.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(ZOOM_STEP ** -Math.max(-1, Math.min(event.deltaY / 100, 1)), event);
    });
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.pressing = new Promise((resolve) => {
      const ending = new AbortController();
      const release = () => {
        ending.abort();
        setTimeout(resolve); // after the click
      };
      for (const name of ["pointerup", "pointercancel"]) addEventListener(name, release, { signal: ending.signal });
    });
  }

  /** Waits until no press is under way, since a piece that is redrawn during one never gets its click. */
  async released() {
    for (let awaited; awaited !== this.pressing;) await (awaited = this.pressing);
  }

  /**
   * @param {number} factor
   * @param {MouseEvent} [pointer] What is under it stays there; otherwise the middle does.
   */
  zoomBy(factor, pointer) {
    const { picture } = this;
    const frame = picture.getBoundingClientRect();
    const x = pointer ? pointer.clientX - frame.left : frame.width / 2;
    const y = pointer ? pointer.clientY - frame.top : frame.height / 2;
    const across = (picture.scrollLeft + x) / picture.scrollWidth;
    const down = (picture.scrollTop + y) / picture.scrollHeight;
    this.scale = Math.max(1, Math.min(this.scale * factor, MOST_ZOOM));
    picture.style.setProperty("--zoom", `${this.scale}`);
    picture.scrollTo(across * picture.scrollWidth - x, down * picture.scrollHeight - y);
  }

  /**
   * @param {string} markup
   * @param {Move[]} moves Those that may be chosen.
   * @param {boolean} [showsChanges]
   */
  draw(markup, moves, showsChanges = false) {
    const before = showsChanges ? new Set(this.shapes().map(describe)) : null;
    const next = h("template", { innerHTML: markup }).content.children[0];
    next.querySelector(":scope > title")?.remove(); // it would be every piece's tooltip
    patch(this.picture.children[0], next);
    this.menu.togglePopover(false);
    this.moves = moves;
    this.glow(before ? this.shapes().filter((shape) => !before.has(describe(shape))) : []);
    for (const mark of this.marks().filter((mark) => this.movesOf(mark).length)) {
      const words = this.movesOf(mark).map(({ label, note }) => (note ? `${label}: ${note}` : label));
      mark.classList.add("legal");
      mark.appendChild(document.createElementNS(mark.namespaceURI, "title")).textContent = words.join("\n");
    }
  }

  /**
   * The action of the piece under a click, if that piece is meant to be clicked twice.
   * @param {UIEvent} event
   */
  secondClick(event) {
    const isOnPicture = event instanceof MouseEvent && event.detail > 0;
    const mark = isOnPicture && document.elementFromPoint(event.clientX, event.clientY)?.closest(".legal[data-again]");
    return mark ? this.movesOf(mark)[0].action : undefined;
  }

  shapes() {
    return [...this.picture.querySelectorAll("svg :is(rect, circle, path, polygon, text):not([data-moves] *)")];
  }

  /**
   * Over the picture, since animating its own shapes would paint all of it again in every frame.
   * @param {Element[]} shapes
   */
  glow(shapes) {
    const boxes = shapes.length > MOST_FRESH ? [] : shapes.map((shape) => shape.getBoundingClientRect());
    const frame = this.picture.getBoundingClientRect();
    const glows = boxes
      .filter(({ x, y }) => frame.left <= x && x < frame.right && frame.top <= y && y < frame.bottom)
      .filter(({ width }) => width < WIDEST_FRESH)
      .map(({ left, top, width, height }) =>
        h("div", { className: "glow", style: `left:${left}px; top:${top}px; width:${width}px; height:${height}px` }),
      );
    fill(this.glows, glows);
  }

  marks() {
    return /** @type {SVGElement[]} */ ([...this.picture.querySelectorAll("[data-moves]")]);
  }

  /** @param {Element} mark */
  movesOf(mark) {
    const actions = (mark.getAttribute("data-moves") ?? "").split(" ").map(Number);
    return this.moves.filter((move) => actions.includes(move.action));
  }

  /**
   * Give a class to the pieces that stand for one action, and to no others.
   * @param {string} name
   * @param {number} [action]
   */
  point(name, action) {
    for (const mark of this.marks()) {
      mark.classList.toggle(
        name,
        this.movesOf(mark).some((move) => move.action === action),
      );
    }
  }

  /**
   * A control that plays a move, and points at its piece.
   * @param {number} action
   * @param {string} label
   * @param {Record<string, unknown>} [properties]
   */
  control(action, label, properties = {}) {
    const lit = () => this.point("lit", action);
    const dark = () => this.point("lit");
    const pointing = { onmouseenter: lit, onfocus: lit, onmouseleave: dark, onblur: dark };
    return button(label, (event) => this.choose(action, event), { ...pointing, ...properties });
  }

  /** @param {UIEvent} event */
  click(event) {
    const target = /** @type {Element} */ (event.target);
    const mark = target.closest(".legal");
    const small = target.closest("[data-zoom]");
    const moves = mark ? this.movesOf(mark) : [];
    if (moves.length === 1 && !mark?.hasAttribute("data-asks")) this.choose(moves[0].action, event);
    else if (mark) this.offer(moves, mark.getBoundingClientRect());
    else if (small) zoom(/** @type {SVGGElement} */ (small));
  }

  /**
   * @param {Move[]} moves
   * @param {DOMRect} beside
   */
  offer(moves, beside) {
    fill(
      this.menu,
      moves.map(({ action, label, note }) => this.control(action, note ? `${label} (${note})` : label)),
    );
    Object.assign(this.menu.style, { left: 0, top: 0 });
    this.menu.togglePopover(true);
    const left = Math.max(4, Math.min(beside.left, innerWidth - this.menu.offsetWidth - 4));
    const top = Math.min(beside.bottom + 4, innerHeight - this.menu.offsetHeight - 4);
    Object.assign(this.menu.style, { left: `${left}px`, top: `${top}px` });
  }
}

/**
 * Replace only what changed, since laying out a whole picture takes longer than a click may.
 * @param {Node} old
 * @param {Node} next
 */
function patch(old, next) {
  if (old.isEqualNode(next)) return;
  if (old.childNodes.length === next.childNodes.length && old.cloneNode().isEqualNode(next.cloneNode())) {
    [...next.childNodes].forEach((part, index) => patch(old.childNodes[index], part));
  } else old.parentNode?.replaceChild(next, old);
}

/** @param {Element} shape */
function describe(shape) {
  return whereIs(shape.parentElement) + shape.outerHTML;
}

/**
 * @param {Element | null} group
 * @returns {string}
 */
function whereIs(group) {
  return group instanceof SVGGElement ? whereIs(group.parentElement) + (group.getAttribute("transform") ?? "") : "";
}

/** @param {SVGGElement} part */
function zoom(part) {
  const { x, y, width, height } = part.getBBox();
  const large = /** @type {SVGElement} */ (part.ownerSVGElement?.cloneNode());
  large.setAttribute("viewBox", `${x - 1} ${y - 1} ${width + 2} ${height + 2}`);
  large.append(...[...part.children].map((child) => child.cloneNode(true)));
  dialog(part.dataset.zoom ?? "", h("div", { className: "zoomed" }, large));
}
