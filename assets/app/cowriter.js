// Asking for suggestions, rewrites and whole stories, and taking what comes.

import { fill, make, showJob } from "./dom.js";
import { bind } from "./fields.js";

const PAUSE_MS = 400;
const SHOWN = 3;

export function cowriter({ parts, editor, act, hint, writeStory }) {
  let asked = null; // the job that the shown suggestions answer, and where in the text they go
  let offered = [];
  let pause = null; // null until the writer first writes: looking at a book loads no model
  let wasBusy = false;
  const showOutline = bind(parts.outline, "book", "outline");

  async function ask(action, place, args) {
    dismiss();
    clearTimeout(pause);
    const job = await act(action, { ...place, direction: parts.direction.value, ...args });
    if (job && editor.text === place.before + (place.selection ?? "") + place.after) asked = { job, place };
  }

  function caret() {
    const { before, selection, after } = editor.around;
    return { before: before + selection, after };
  }

  const suggest = (quick) => ask("suggest", caret(), { amount: parts.amount.value, quick });

  /** After a pause, have the next suggestions made, so that they are there at the click. */
  function thinkAhead() {
    const wish = () => ({ ...caret(), direction: parts.direction.value, amount: parts.amount.value });
    clearTimeout(pause);
    pause = setTimeout(() => hint("think_ahead", wish()), PAUSE_MS);
  }

  function dismiss() {
    asked = null;
    offered = [];
    fill(parts.suggestions, [], make);
  }

  function take(index) {
    if (!offered[index]) return;
    const { text, replaces_before: replaced = "", features } = offered[index];
    const { before, after } = asked.place;
    if (!features) act("stop", { lane: "writing" }); // taken before the ranking
    editor.insert(text, { before: before.slice(0, before.length - replaced.length), after });
    parts.direction.value = "";
  }

  const drawSuggestion = (criteria) => ({ text, reason = "Not ranked yet", features = {} }, index) =>
    make(
      "button",
      { class: "suggestion", onclick: () => take(index), "aria-keyshortcuts": `Alt+${index + 1}` },
      make("kbd", {}, `${index + 1}`),
      make("span", { class: "words" }, text.trim()),
      make("small", { class: "reason" }, reason),
      make("span", { class: "features" }, ...Object.entries(features).map(([name, value]) =>
        make("small", {}, criteria[name], make("meter", { value, "aria-label": criteria[name] })),
      )),
    );

  parts.suggest.onclick = () => suggest(false);
  parts.quick.onclick = () => suggest(true);
  parts.direction.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (editor.around.selection.trim()) ask("rewrite", editor.around, { manner: "as_told" });
    else suggest(false);
  };
  for (const button of parts.rewrites.querySelectorAll("button")) {
    button.onclick = () => ask("rewrite", editor.around, { manner: button.value });
  }
  editor.addEventListener("select", () => {
    parts.rewrites.hidden = !editor.around.selection.trim();
    if (editor.hasFocus && parts.rewrites.hidden) thinkAhead();
  });
  editor.addEventListener("edit", thinkAhead);
  for (const field of [parts.direction, parts.amount]) field.addEventListener("input", thinkAhead);
  parts.text.onkeydown = parts.writing.onkeydown = (event) => {
    if (event.isComposing) return;
    const digit = /^Digit([1-3])$/.exec(event.code);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) suggest(event.shiftKey);
    else if (event.altKey && !event.ctrlKey && digit && offered.length) take(digit[1] - 1);
    else if (event.key === "Escape") dismiss();
    else return;
    event.preventDefault();
  };
  const length = () => Math.round(Number(parts.length.value));
  parts.writeStory.onmousedown = (event) => event.preventDefault(); // a double click must not take the focus back
  parts.writeStory.onclick = () => writeStory(length());
  parts.planStory.onclick = () => {
    parts.outlineBox.open = true;
    act("plan_story", { length: length() });
  };
  parts.stopWriting.onclick = () => act("stop", { lane: "writing" });

  function draw(view) {
    showJob(parts.writingJob, view.jobs.findLast((job) => job.lane === "writing" && !job.finished));
    const busy = view.jobs.some((job) => !job.finished);
    if (wasBusy && !busy && pause !== null) thinkAhead(); // it had to give way
    wasBusy = busy;
    parts.length.defaultValue = Math.max(view.length, view.pages.length);
    showOutline(view.beats.map((beat, n) => `${n + 1}. ${beat}`).join("\n"));
    const job = view.jobs.find(({ id }) => id === asked?.job);
    if (!job) return;
    offered = job.finished ? (job.result ?? []) : job.ready.map((text) => ({ text }));
    const growing = job.finished ? [] : job.drafts.filter((text) => text.trim());
    fill(parts.suggestions, [...offered, ...growing].slice(0, SHOWN), (one, index) =>
      one.text ? drawSuggestion(view.criteria)(one, index) : make("p", { class: "suggestion growing" }, one),
    );
    if (offered.length && !asked.isSeen) parts.suggestions.scrollIntoView({ block: "nearest" });
    asked.isSeen = offered.length > 0;
  }

  return { draw, dismiss };
}
