// Autosave for every field. The browser owns a draft until the server has it, even across a reload or a crash.

import { openBook } from "./dom.js";

const PAUSE_MS = 300;
const RETRY_MS = 1000;

const read = (key) => JSON.parse(localStorage.getItem(key));
const write = (key, draft) => localStorage.setItem(key, JSON.stringify(draft));
const prefixOf = (book) => `fairycraft:${book}:`;
const keysUnder = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

/** For a book that has been erased. */
export function forgetDrafts(book) {
  for (const key of keysUnder(prefixOf(book))) localStorage.removeItem(key);
}

class Drafts extends EventTarget {
  changes = 0; // a view that was asked for before the latest change is already stale
  trouble = null; // why the last save failed, until one succeeds
  refusals = []; // what the server would not take, until the writer has been told

  #prefix = prefixOf(openBook());
  #ownPrefix = `${this.#prefix}${crypto.randomUUID()}:`; // another tab may be on the same field
  #timer;
  #held = null; // the key of a draft that must not be sent half typed
  #overtaken = new Set();
  #connected = Promise.withResolvers();
  #ownSavers = new Map();

  /** `saveText(page, draft, text)` gives the page that holds the text; `saveField(draft)`, any `refusal`. */
  connect(savers) {
    this.#connected.resolve(savers);
  }

  /** The fields of this `owner` are sent with `save` in place of `saveField`. */
  saveWith(owner, save) {
    this.#ownSavers.set(owner, save);
  }

  get status() {
    if (keysUnder(this.#ownPrefix).length === 0) return "Saved";
    return this.trouble || this.#held ? "Not saved yet" : "Saving…";
  }

  /** What the server does not have yet of a page's text, by the page's id, or of a field. */
  unsaved(what) {
    return read(this.#keyOf(what));
  }

  /** `base` is the server's text that these runs were typed over. */
  keepText(page, runs, base) {
    this.#keep(page, { runs, bases: this.unsaved(page)?.bases ?? [base] });
  }

  /** A `held` value waits for `release`. With `bases`, it replaces no value but those. */
  keepField(field, value, { held = false, bases } = {}) {
    if (held) this.#held = this.#keyOf(field);
    this.#keep(field, { field, value, bases, at: Date.now() });
  }

  /** Whether a value was refused for a newer one, since this was last asked. */
  wasOvertaken(field) {
    return this.#overtaken.delete(this.#keyOf(field));
  }

  release() {
    this.#held = null;
    this.#sendSoon(0);
  }

  /** Send every unsaved draft of this book, also a closed tab's: oldest first, and one at a time. */
  flush() {
    return navigator.locks.request(this.#prefix, async () => {
      const savers = await this.#connected.promise;
      const age = (key) => read(key)?.at ?? 0;
      try {
        for (const key of keysUnder(this.#prefix).sort((a, b) => age(a) - age(b))) await this.#send(key, savers);
        this.trouble = null;
      } catch (error) {
        this.trouble = error;
        this.#sendSoon(RETRY_MS);
        throw error;
      } finally {
        this.dispatchEvent(new Event("change"));
      }
    });
  }

  #keyOf(what) {
    return this.#ownPrefix + (what.owner ? JSON.stringify(what) : what);
  }

  #keep(what, draft) {
    write(this.#keyOf(what), draft);
    this.changes++;
    this.#sendSoon(PAUSE_MS);
    this.dispatchEvent(new Event("change"));
  }

  #sendSoon(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush().catch(() => {}), delay); // a failure is told as `trouble`
  }

  async #send(key, { saveText, saveField }) {
    const draft = read(key);
    if (!draft || key === this.#held) return;
    await (draft.field ? this.#sendField(key, draft, this.#ownSavers.get(draft.field.owner) ?? saveField) : this.#sendText(key, draft, saveText));
    this.changes++;
    this.dispatchEvent(new Event("saved"));
  }

  async #sendField(key, draft, save) {
    // If the answer is lost, or typing goes on, the server may hold this value too.
    if (draft.bases) write(key, { ...draft, bases: [...new Set([draft.value, ...draft.bases])] });
    const { refusal, is_overtaken: isOvertaken } = await save(draft);
    if (isOvertaken) this.#overtaken.add(key);
    if (refusal) this.refusals.push(draft.value ? `“${draft.value}” was not saved. ${refusal}` : refusal);
    if (read(key)?.value === draft.value) localStorage.removeItem(key);
  }

  async #sendText(key, draft, save) {
    const page = key.split(":").at(-1);
    const text = draft.runs.map((run) => run.text).join("");
    // If the answer is lost, the server may hold either text.
    write(key, { ...draft, bases: [...new Set([...draft.bases, text])] });
    const holder = await save(page, draft, text);
    const newest = read(key) ?? draft;
    localStorage.removeItem(key);
    if (JSON.stringify(newest.runs) !== JSON.stringify(draft.runs)) {
      write(key.slice(0, -page.length) + holder, { runs: newest.runs, bases: [text] });
    }
  }
}

/** The open book's, shared by its tabs. */
export const drafts = new Drafts();
