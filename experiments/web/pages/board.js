// A game's picture. It says what can be clicked: `data-moves` holds a piece's actions, and `data-zoom` a small part.
import { button, dialog, fill, h } from "./elements.js";

const MOST_FRESH = 80; // changed shapes; with more, the whole picture has changed
const WIDEST_FRESH = 130; // pixels; anything wider is no piece

export class Board {
  /** @param {(action: number, event: UIEvent) => unknown} choose */
  constructor(choose) {
    this.choose = choose;
    this.picture = h("div", { className: "picture" }, h("pre"));
    this.menu = h("div", { className: "menu", popover: "auto" });
    this.glows = h("div");
    this.element = h("div", { className: "board" }, this.picture, this.glows, this.menu);
    /** @type {Move[]} */
    this.moves = [];
    this.picture.onclick = (event) => this.click(event);
    this.picture.onkeydown = (event) =>
      [" ", "Enter"].includes(event.key) && (this.click(event), event.preventDefault());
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

  shapes() {
    return [...this.picture.querySelectorAll("svg :is(rect, circle, path, polygon, text):not([data-moves] *)")];
  }

  /**
   * Over the picture, since animating its own shapes would paint all of it again in every frame.
   * @param {Element[]} shapes
   */
  glow(shapes) {
    const boxes = shapes.length > MOST_FRESH ? [] : shapes.map((shape) => shape.getBoundingClientRect());
    const glows = boxes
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
    const [lit, dark] = [() => this.point("lit", action), () => this.point("lit")];
    const pointing = { onmouseenter: lit, onfocus: lit, onmouseleave: dark, onblur: dark };
    return button(label, (event) => this.choose(action, event), { ...pointing, ...properties });
  }

  /** @param {UIEvent} event */
  click(event) {
    const target = /** @type {Element} */ (event.target);
    const [mark, small] = [target.closest(".legal"), target.closest("[data-zoom]")];
    const moves = mark ? this.movesOf(mark) : [];
    if (moves.length === 1) this.choose(moves[0].action, event);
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
    this.menu.togglePopover(true);
    const left = Math.max(4, Math.min(beside.left, innerWidth - this.menu.offsetWidth - 4));
    Object.assign(this.menu.style, { left: `${left}px`, top: `${beside.bottom + 4}px` });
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
