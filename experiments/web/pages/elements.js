// Small parts of pages. Text always goes in as text.

/** @typedef {Node | string | number | false | null | undefined} Child */

export const PERSON = "a person";

/**
 * An element. Names with a hyphen are attributes, and the rest are properties.
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, unknown>} [properties]
 * @param {...(Child | Child[])} children
 */
export function h(name, properties = {}, ...children) {
  const element = document.createElement(name);
  fill(element, ...children);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-")) element.setAttribute(key, `${value}`);
    else Object.assign(element, { [key]: value });
  }
  return element;
}

/**
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const shown = children.flat().filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, unknown>} [properties]
 */
export function button(label, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, label);
}

/**
 * @param {(string | number)[][]} options Each a value, and its label if that differs.
 * @param {Record<string, unknown>} [properties]
 */
export function select(options, properties = {}) {
  return h(
    "select",
    properties,
    options.map(([value, label]) => h("option", { value }, label ?? value)),
  );
}

/**
 * @param {string} words
 * @param {...Child} controls
 */
export function labelled(words, ...controls) {
  return h("label", {}, h("span", {}, words), ...controls);
}

/**
 * @param {Child[]} columns
 * @param {(Child | Child[])[][]} rows
 */
export function grid(columns, rows) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      columns.map((column) => h("th", { scope: "col" }, column)),
    ),
  );
  const body = h(
    "tbody",
    {},
    rows.map((row) =>
      h(
        "tr",
        {},
        row.map((cell) => h("td", {}, cell)),
      ),
    ),
  );
  return h("table", { className: "grid" }, head, body);
}

/**
 * A list of agents, whose last entry asks for any other.
 * @param {string} label
 * @param {string[]} offered
 * @param {string} chosen
 * @param {(agent: string) => unknown} [change]
 */
export function agentChoice(label, offered, chosen, change = () => {}) {
  const options = [...new Set([...offered, chosen])].map((agent) => new Option(agent));
  const people = options.filter(({ value }) => value === PERSON);
  const agents = h(
    "optgroup",
    { label: "Agents, roughly from the strongest" },
    options.filter((one) => !people.includes(one)),
  );
  const list = h("select", { value: chosen, "aria-label": label }, people, agents, new Option("another…", ""));
  list.onchange = () => {
    if (!list.value) {
      const typed = prompt("A built-in agent, such as net(simulations=500) or net(path=six/network.safetensors)");
      if (typed?.trim()) agents.append(new Option(typed.trim()));
      list.value = typed?.trim() || chosen;
    }
    if (list.value !== chosen) change((chosen = list.value));
  };
  return list;
}

/**
 * A box over the page. Escape, or a click beside it, closes it.
 * @param {string} title
 * @param {...(Child | Child[])} content
 */
export function dialog(title, ...content) {
  const box = h("dialog", { "aria-label": title });
  const top = h(
    "header",
    {},
    h("h2", {}, title),
    button("Close", () => box.close()),
  );
  fill(box, h("div", {}, top, ...content));
  box.onclose = () => box.remove();
  box.addEventListener("click", (event) => {
    if (event.target === box) box.close();
  });
  document.body.appendChild(box).showModal();
  return box;
}

/**
 * One message at a time. It stays until it is dismissed, or the next thing works.
 * @param {string} [words]
 */
export function say(words = "") {
  const sentence = words.replace(/^(this|that|there|the|it|no|nothing|whoever|you)\b/, (word) => capital(word));
  const box = /** @type {HTMLElement} */ (document.getElementById("message"));
  fill(box, words ? [h("p", {}, sentence), button("OK", () => say())] : []);
}

/**
 * What `remember` kept under that key, in this browser.
 * @param {string} key
 */
export function recall(key) {
  return JSON.parse(localStorage.getItem(key) ?? "null");
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  localStorage.setItem(key, JSON.stringify(value));
}

/** @param {string} words */
export function capital(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * @param {number | undefined} share
 * @param {number} [digits]
 */
export function percent(share, digits = 0) {
  return typeof share === "number" ? `${(100 * share).toFixed(digits)}%` : "";
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
