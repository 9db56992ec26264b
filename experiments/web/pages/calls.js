// Asking the server, and showing that it is at work.
import { button, fill, h } from "./elements.js";

const PATIENCE = 400; // milliseconds before work is shown, so that quick answers do not flicker
const COMPILING = 4000;

/** The server's own message. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {boolean} [isStale]
   */
  constructor(message, isStale = false) {
    super(message);
    this.isStale = isStale;
  }
}

/** @param {unknown} error */
export function wasCancelled(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/**
 * @param {string} name
 * @param {object} asked
 * @param {AbortSignal} [signal] Hanging up cancels the work.
 * @param {(news: News) => void} [hear]
 * @returns {Promise<any>}
 */
export async function call(name, asked, signal, hear) {
  try {
    const response = await fetch(`call/${name}`, { method: "POST", body: JSON.stringify(asked), signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", done = !reader; !done;) {
      const part = await reader?.read();
      const lines = (rest + (part?.value ?? "\n")).split("\n");
      [rest, done] = [lines.pop() ?? "", part?.done ?? true];
      for (const news of lines.filter(Boolean).map((line) => JSON.parse(line))) {
        signal?.throwIfAborted();
        if ("error" in news) throw new Refusal(news.error, news.is_stale);
        if ("result" in news) return news.result;
        hear?.(news);
      }
    }
  } catch (error) {
    if (error instanceof Refusal || wasCancelled(error)) throw error;
  }
  throw new Refusal(
    "The server does not answer. Start `durbar serve` again and open its address; your games are kept.",
  );
}

/** A place on the page for one piece of long work at a time: its progress, and a way to cancel it. */
export class Work {
  /** @param {AbortSignal} leaving */
  constructor(leaving) {
    this.element = h("div", { className: "work", role: "status" });
    this.leaving = leaving;
    this.latest = new AbortController();
  }

  cancel() {
    this.latest.abort();
  }

  /**
   * @param {string} doing
   * @param {string} name
   * @param {object} asked
   * @param {(news: News) => void} [hear]
   */
  async run(doing, name, asked, hear) {
    this.cancel();
    const own = (this.latest = new AbortController());
    const [words, bar] = [h("span", {}, `${doing}…`), h("progress", { "aria-label": doing })];
    const row = h(
      "div",
      {},
      words,
      bar,
      button("Cancel", () => own.abort()),
    );
    const timers = [
      setTimeout(() => fill(this.element, row), PATIENCE),
      setTimeout(() => bar.position < 0 && words.append(" Code compiles on its first use."), COMPILING),
    ];
    try {
      return await call(name, asked, AbortSignal.any([own.signal, this.leaving]), (news) => {
        if (news.doing) words.textContent = `${news.doing}…`;
        if (news.total) bar.max = news.total;
        if (news.done !== undefined) bar.value = news.done;
        hear?.(news);
      });
    } finally {
      timers.forEach(clearTimeout);
      row.remove();
    }
  }
}

/**
 * A file's bytes, which the server reads as it would from a disk.
 * @param {File} file
 * @param {number} limit
 */
export async function upload(file, limit) {
  const sent = file.type === "text/html" ? file.slice(0, 100) : file; // enough of a page to be told what it is
  if (sent.size > limit) throw new Refusal(`${file.name} is larger than the limit of ${limit.toLocaleString()} bytes.`);
  const letters = Array.from(new Uint8Array(await sent.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return { name: file.name, data: btoa(letters.join("")) };
}
