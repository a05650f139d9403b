// The page's words, with their emphasis and the machine's marks.
// The browser does plain typing and input methods, which are read back. Every other edit is made on the letters.

import { readLetters, writeLetters } from "./clipboard.js";
import { drawLines, offsetOf, pointAt, rangeIn, shownText } from "./lines.js";
import { emphasisAt, findEdit, isVisible, lettersOf, machineLetters, runsOf, sharedEmphasis, textOf } from "./marks.js";

const UNDO_STEPS = 500;
// What a shortcut or the browser's own menu asks for.
const KEYS = { i: "formatItalic", b: "formatBold", B: "formatBig", z: "historyUndo", Z: "historyRedo", y: "historyRedo" };

const caretAt = (offset) => ({ from: offset, to: offset });

/** Tells of an "edit" by the writer, and of a "select" when the selection or its emphasis may have changed. */
export class Editor extends EventTarget {
  #letters = [];
  #selection = caretAt(0); // kept while the focus is elsewhere
  #coming = null; // the emphasis chosen at the caret, for what is typed next
  #past = [];
  #future = [];
  #lastEdit = null; // more of the same, from where it ended, is the same step
  #isComposing = false;
  #dragged = null;

  constructor(area) {
    super();
    this.area = area;
    const on = (name, handler) => area.addEventListener(name, handler.bind(this));
    on("keydown", this.#onKey);
    on("beforeinput", this.#onBeforeInput);
    on("input", this.#readBack);
    on("compositionstart", () => (this.#isComposing = true));
    on("compositionend", () => ((this.#isComposing = false), this.#readBack()));
    on("copy", this.#onCopy);
    on("cut", this.#onCopy);
    on("paste", this.#onPaste);
    on("dragstart", ({ dataTransfer }) => writeLetters(dataTransfer, this.#slice((this.#dragged = this.#selected()))));
    on("dragend", () => (this.#dragged = null));
    on("drop", this.#onDrop);
    // The browser would start from the first letter. A click places the caret after this.
    on("focus", () => rangeIn(area, this.#browserRange())?.to || this.#select(this.#selection));
    document.addEventListener("selectionchange", () => (this.#selected(), this.dispatchEvent(new Event("select"))));
  }

  get text() {
    return textOf(this.#letters);
  }

  get runs() {
    return runsOf(this.#letters);
  }

  get hasFocus() {
    return document.activeElement === this.area;
  }

  /** The text before, in and after the selection. */
  get around() {
    const { from, to } = this.#selected();
    const part = (start, end) => textOf(this.#letters.slice(start, end));
    return { before: part(0, from), selection: part(from, to), after: part(to) };
  }

  /** That of the whole selection, or of what would be typed at the caret. */
  get emphasis() {
    const range = this.#selected();
    const words = this.#slice(range).filter(isVisible);
    return words.length ? sharedEmphasis(words) : this.#typedAt(range);
  }

  /** On a page just turned to, the caret is at the end. Else it follows the change, as if that had been typed. */
  show(runs, turned) {
    const letters = lettersOf(runs);
    if (!turned && JSON.stringify(runsOf(letters)) === JSON.stringify(this.runs)) return;
    const selection = turned ? caretAt(letters.length) : this.#selectionIn(letters);
    [this.#past, this.#future, this.#lastEdit, this.#isComposing] = [[], [], null, false];
    this.#set({ letters, selection });
  }

  focusEnd() {
    this.area.focus();
    this.#select(caretAt(this.#letters.length));
  }

  /** Select `words`, which are expected at `start`. False if the text no longer has them. */
  find(words, start) {
    const at = this.text.indexOf(words, textOf(this.#letters.slice(0, start)).length);
    const found = at < 0 ? this.text.lastIndexOf(words) : at;
    if (found < 0) return false;
    const from = [...this.text.slice(0, found)].length;
    this.area.focus();
    this.#select({ from, to: from + [...words].length });
    return true;
  }

  /** In place of the selection, as the writer's own words. */
  type(text) {
    this.#lastEdit = null;
    this.#type(this.#selected(), text);
  }

  /** Put the machine's `text` between `before` and `after`, as one step that Ctrl+Z takes back. */
  insert(text, { before, after }) {
    const [from, to] = [[...before].length, this.#letters.length - [...after].length];
    this.area.focus();
    this.#replace({ from, to }, machineLetters(text, this.#letters, from, to));
  }

  /** Turn an emphasis on or off: for the selection, or else for what is typed next. */
  toggle(name) {
    const [range, emphasis] = [this.#selected(), this.emphasis];
    const change = { [name]: !emphasis[name] };
    this.area.focus({ preventScroll: true });
    if (range.from < range.to) return this.#replace(range, this.#slice(range).map((one) => ({ ...one, ...change })), { selection: range });
    this.#coming = { ...emphasis, ...change };
    this.dispatchEvent(new Event("select"));
  }

  #onKey(event) {
    // A keyboard without Latin letters has its shortcuts where an English one does.
    const letter = (/^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    const command = KEYS[event.shiftKey ? letter.toUpperCase() : letter];
    if (!command || !(event.ctrlKey || event.metaKey) || event.altKey || event.isComposing) return;
    event.preventDefault();
    this.#carryOut(command);
  }

  #carryOut(command) {
    if (command === "historyUndo") this.#travel(this.#past, this.#future);
    else if (command === "historyRedo") this.#travel(this.#future, this.#past);
    else if (Object.values(KEYS).includes(command)) this.toggle(command.replace("format", "").toLowerCase());
  }

  #onBeforeInput(event) {
    const selection = this.#selected();
    const range = rangeIn(this.area, event.getTargetRanges()[0]) ?? selection;
    const kind = event.inputType;
    const text = /^insert(Paragraph|LineBreak)$/.test(kind) ? "\n" : (event.data ?? event.dataTransfer?.getData("text/plain"));
    const isPlainTyping = kind === "insertText" && range.from === range.to && !text?.includes("\n");
    if (!event.cancelable || this.#isComposing || isPlainTyping) return;
    event.preventDefault();
    if (kind.startsWith("delete")) this.#replace(range, [], { kind: selection.from === selection.to && "deleting" });
    else if (kind.startsWith("insert")) text == null || this.#type(range, text);
    else this.#carryOut(kind);
  }

  #readBack() {
    const text = shownText(this.area);
    if (text === this.text) return this.#isComposing || this.#set({ letters: this.#letters, selection: this.#selected() });
    const { to: caret } = rangeIn(this.area, this.#browserRange()) ?? this.#selection;
    const { inserted, ...range } = findEdit(this.#letters, text, caret);
    this.#type(range, inserted, caretAt(caret));
  }

  #type(range, text, selection) {
    const continues = this.#isComposing || !/\s\S/.test((this.#letters[range.from - 1]?.letter ?? "") + text);
    if (!continues) this.#lastEdit = null;
    const emphasis = text === "\n" ? { ...this.#typedAt(range), big: false } : this.#typedAt(range); // Big ends with its line
    this.#replace(range, lettersOf([{ text, ...emphasis }]), { kind: "typing", selection });
  }

  #typedAt({ from, to }) {
    return this.#coming ?? emphasisAt(this.#letters, from, to);
  }

  #onCopy(event) {
    const range = this.#selected();
    if (range.from === range.to) return;
    event.preventDefault();
    writeLetters(event.clipboardData, this.#slice(range));
    if (event.type === "cut") this.#replace(range, []);
  }

  #onPaste(event) {
    event.preventDefault();
    const range = this.#selected();
    const pasted = readLetters(event.clipboardData, this.#typedAt(range));
    if (pasted.length) this.#replace(range, pasted);
  }

  #onDrop(event) {
    event.preventDefault();
    const point = document.caretPositionFromPoint(event.clientX, event.clientY);
    const at = this.area.contains(point?.offsetNode) ? offsetOf(this.area, point.offsetNode, point.offset) : this.#letters.length;
    const [dropped, { from, to }] = [readLetters(event.dataTransfer, {}), this.#dragged ?? caretAt(at)];
    this.area.focus();
    if (at <= from) this.#replace({ from: at, to }, [...dropped, ...this.#letters.slice(at, from)], { selection: caretAt(at + dropped.length) });
    else if (at >= to) this.#replace({ from, to: at }, [...this.#letters.slice(to, at), ...dropped]);
  }

  #replace({ from, to }, added, { kind = null, selection = caretAt(from + added.length) } = {}) {
    if (from === to && added.length === 0) return;
    const last = this.#lastEdit;
    if (!kind || kind !== last?.kind || last.caret < from || last.caret > to) {
      this.#past = [...this.#past.slice(1 - UNDO_STEPS), { letters: this.#letters, selection: kind ? caretAt(to) : { from, to } }];
    }
    [this.#future, this.#lastEdit] = [[], { kind, caret: selection.to }];
    this.#edit({ letters: [...this.#letters.slice(0, from), ...added, ...this.#letters.slice(to)], selection });
  }

  #travel(towards, behind) {
    if (towards.length === 0) return;
    behind.push({ letters: this.#letters, selection: this.#selected() });
    this.#lastEdit = null;
    this.#edit(towards.pop());
  }

  #edit(state) {
    this.#set(state);
    this.dispatchEvent(new Event("edit"));
    if (!this.hasFocus) return;
    const [node] = pointAt(this.area, state.selection.to);
    (node.closest ? node : node.parentElement).scrollIntoView({ block: "nearest" });
  }

  #set({ letters, selection }) {
    [this.#letters, this.#selection, this.#coming] = [letters, selection, null];
    if (this.#isComposing) return; // redrawing would end it
    drawLines(this.area, letters);
    if (this.hasFocus) this.#select(selection);
    else if (rangeIn(this.area, this.#browserRange())) getSelection().removeAllRanges();
    this.dispatchEvent(new Event("select"));
  }

  #selectionIn(letters) {
    const [selection, text] = [this.#selected(), textOf(letters)];
    if (text === this.text) return selection;
    const { from, to, inserted } = findEdit(this.#letters, text, findEdit(this.#letters, text, letters.length).from);
    const end = from + [...inserted].length;
    if (!this.hasFocus) return caretAt(end);
    // A writer who is at work elsewhere in the text is left there.
    return caretAt(selection.to < from ? selection.to : end + Math.max(0, selection.to - to));
  }

  #slice({ from, to }) {
    return this.#letters.slice(from, to);
  }

  #browserRange() {
    return getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  }

  /** Read afresh, since the browser tells of a new selection late. */
  #selected() {
    const now = rangeIn(this.area, this.#browserRange()) ?? this.#selection;
    if (now.from !== this.#selection.from || now.to !== this.#selection.to) [this.#selection, this.#coming] = [now, null];
    return this.#selection;
  }

  #select(selection) {
    const now = rangeIn(this.area, this.#browserRange());
    this.#selection = selection;
    if (now?.from === selection.from && now?.to === selection.to) return;
    getSelection().setBaseAndExtent(...pointAt(this.area, selection.from), ...pointAt(this.area, selection.to));
  }
}
