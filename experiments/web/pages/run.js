// Finding the games of one run.
import { Work } from "./calls.js";
import { button, fill, grid, h, labelled, recall, remember, say, select } from "./elements.js";

/**
 * A link to a folder's report, and a button that writes it if it is missing or outdated. Each has work of its own, so
 * that none cancels another.
 * @param {string} path
 * @param {ReportState} state
 * @param {AbortSignal} leaving
 * @returns {HTMLElement}
 */
export function reportLink(path, state, leaving) {
  const work = new Work(leaving);
  const write = async () => {
    await work.run("Writing", "write_report", { path });
    made.replaceWith(reportLink(path, "current", leaving));
  };
  /** @type {(words: string) => HTMLElement} */
  const link = (words) => h("a", { href: `report?${new URLSearchParams({ path })}`, target: "_blank" }, words);
  const parts = {
    current: [link("Report")],
    outdated: [link("Outdated report"), " ", button("Write it again", write, { className: "link" })],
    unwritten: [button("Write its report", write, { className: "link" })],
    none: [],
  };
  const made = h("span", { className: "report" }, parts[state], work.element);
  return made;
}

/**
 * @param {HTMLElement} screen
 * @param {AbortSignal} leaving
 * @param {string} path
 */
export async function showRun(screen, leaving, path) {
  const work = new Work(leaving);
  const [form, found] = [h("form", { className: "filters" }), h("div")];
  const heading = [h("a", { href: "#", className: "home" }, "Durbar"), h("h1", {}, `Games of ${path}`)];
  work.element.classList.add("floating");
  fill(screen, h("main", { className: "page" }, heading, form, found, work.element));
  /** @type {{ variants: Variant[], report: ReportState }} */
  const { variants, report } = await work.run("Reading the run", "run", { path });
  const variant = select(variants.map(({ label }, index) => [index, label]));
  const key = `filters ${path}`;
  variant.selectedIndex = Math.min(recall(key)?.variant ?? 0, variants.length - 1);
  heading[1].append(" ", h("small", {}, reportLink(path, report, leaving)));

  /** @param {number} game_id */
  const open = async (game_id) => {
    location.hash = `table/${await work.run("Opening", "open_game_of_run", { path, game_id })}`;
  };

  function showFilters() {
    const { seats, agents } = variants[variant.selectedIndex];
    const seat = () => select([["", "any"], ...seats.map((name, index) => [index, name])]);
    const agent = () => select([["", "any"], ...agents.map((name) => [name])]);
    const margin = () => h("input", { type: "number", min: 0, step: "any" });
    const order = select([
      ["first", "as played"],
      ["closest", "closest first"],
      ["widest", "widest first"],
    ]);
    /** @type {[string, string, HTMLSelectElement | HTMLInputElement][]} */
    const fields = [
      ["variant", "Variant", variant],
      ["agent", "With agent", agent()],
      ["seat", "in seat", seat()],
      ["winning_agent", "Won by agent", agent()],
      ["winning_seat", "Won by seat", seat()],
      ["least_margin", "Margin from", margin()],
      ["most_margin", "Margin to", margin()],
      ["order", "Order", order],
    ];
    const earlier = recall(key) ?? {};
    for (const [name, , field] of fields.slice(1)) {
      if (earlier[name]) field.value = earlier[name];
      if (field instanceof HTMLSelectElement && field.selectedIndex < 0) field.selectedIndex = 0; // another variant's
    }
    const number = h("input", { type: "number", min: 0, required: true });
    const go = button("Open", () => number.reportValidity() && open(number.valueAsNumber));
    fill(
      form,
      fields.map(([, words, field]) => labelled(words, field)),
      labelled("Or game number", number),
      go,
    );
    form.onsubmit = (event) => event.preventDefault();
    form.onchange = (event) => {
      if (event.target === variant) showFilters();
      else if (event.target !== number) search(fields);
    };
    number.onkeydown = (event) => {
      if (event.key === "Enter") go.click();
    };
    return search(fields);
  }

  /** @param {[string, string, HTMLSelectElement | HTMLInputElement][]} fields */
  async function search(fields) {
    say();
    const wanted = Object.fromEntries(fields.map(([name, , { value }]) => [name, value || null]));
    remember(key, wanted);
    const { seats, caveat, games: played } = variants[variant.selectedIndex];
    /** @type {{ count: number, games: Record<string, any>[] }} */
    const { games, count } = await work.run("Searching", "find_games", { path, wanted });
    const rows = games.map(({ game_id, margin, agents, scores, ranks }) => [
      button(`Game ${game_id}`, () => open(game_id), { className: "link" }),
      ...seats.map((_, seat) => h(ranks[seat] === 1 ? "strong" : "span", {}, `${agents[seat]}: ${scores[seat]}`)),
      Number(margin.toPrecision(6)),
    ]);
    const shown = count > games.length ? ` The first ${games.length} are listed.` : "";
    const summary = `${count.toLocaleString()} of ${played.toLocaleString()} games fit.${shown} Winners are in bold.`;
    const notice = caveat && h("p", { className: "notice" }, caveat);
    fill(
      found,
      notice,
      h("p", { role: "status" }, summary),
      count > 0 && h("div", { className: "wide" }, grid(["", ...seats, "Margin"], rows)),
    );
  }

  await showFilters();
}
