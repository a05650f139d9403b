// A plain textarea, over a mirror that softly marks the machine's words.

import { make } from "./dom.js";
import { findEdit, lettersOf, runsOf, textOf } from "./marks.js";

const REMEMBERED_STATES = 500;

export class Editor {
  #letters = [];
  #history = new Map(); // the browser undoes text; this gives it its marks back
  #removed = []; // so that words cut and pasted keep their marks
  #inserting = null; // the machine's edit, while it is being made

  constructor(area, mirror, onEdit) {
    this.area = area;
    this.mirror = mirror;
    area.addEventListener("input", (event) => {
      this.#follow(event.inputType ?? "");
      onEdit();
    });
  }

  get text() {
    return this.area.value;
  }

  get runs() {
    return runsOf(this.#letters);
  }

  /** The text before, in and after the selection. */
  get around() {
    const { value, selectionStart: start, selectionEnd: end } = this.area;
    return { before: value.slice(0, start), selection: value.slice(start, end), after: value.slice(end) };
  }

  /** On a page just turned to, the caret is at the end. Else it follows the change, as if that had been typed. */
  show(runs, turned) {
    const letters = lettersOf(runs);
    const text = textOf(letters);
    if (turned || text !== this.text) {
      const caret = turned ? text.length : this.#caretIn(text);
      this.area.value = text;
      this.area.setSelectionRange(caret, caret);
    }
    this.#set(letters);
  }

  focusEnd() {
    this.area.focus();
    this.area.setSelectionRange(this.text.length, this.text.length);
  }

  #caretIn(text) {
    const [old, caret] = [this.text, this.area.selectionEnd];
    let [head, tail] = [0, 0];
    while (head < old.length && old[head] === text[head]) head++;
    while (tail < Math.min(old.length, text.length) - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    if (document.activeElement !== this.area) return text.length - tail;
    // A writer who is at work elsewhere in the text is left there.
    return caret < head ? caret : text.length - Math.min(tail, old.length - caret);
  }

  /** Put the machine's `text` between `before` and `after`, as one step that Ctrl+Z takes back. */
  insert(text, { before, after }) {
    this.area.focus();
    this.area.setSelectionRange(before.length, this.text.length - after.length);
    this.#inserting = { from: [...before].length, to: this.#letters.length - [...after].length, inserted: text };
    document.execCommand("insertText", false, text);
    this.#inserting = null;
  }

  #follow(kind) {
    if (kind.startsWith("history") && this.#history.has(this.text)) return this.#set(this.#history.get(this.text));
    const { from, to, inserted } = this.#inserting ?? findEdit(this.#letters, this.text, this.area.selectionEnd);
    const moved = /Paste|Drop/.test(kind) && inserted === textOf(this.#removed);
    const added = moved ? this.#removed : lettersOf([{ text: inserted, machine: Boolean(this.#inserting) }]);
    if (/Cut|Drag/.test(kind)) this.#removed = this.#letters.slice(from, to);
    this.#set([...this.#letters.slice(0, from), ...added, ...this.#letters.slice(to)]);
  }

  #set(letters) {
    this.#letters = letters;
    this.#history.set(this.text, letters);
    if (this.#history.size > REMEMBERED_STATES) this.#history.delete(this.#history.keys().next().value);
    // The closing newline gives an empty last line its height.
    this.mirror.replaceChildren(...this.runs.map((run) => make(run.machine ? "mark" : "span", {}, run.text)), "\n");
  }
}
