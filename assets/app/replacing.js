// The dialog for find and replace, and for renaming a character throughout the book.

import { newest, showChanges } from "./changes.js";
import { call, fill, make, openBook, unlessBusy } from "./dom.js";
import { drafts } from "./drafts.js";

/** Resolves when it closes. `renamed` is `{ who, old, name }`, for one whose new name is in the cast already. */
export function openReplacing(server, renamed = null) {
  const ask = (name, args) => drafts.flush().then(() => call(server, name, { book: openBook(), ...args }));
  const what = make("select", {}, make("option", { value: "" }, "Replace words"));
  const [old, fresh] = [make("input", { autofocus: "" }), make("input")];
  const [whole, exact] = [make("input", { type: "checkbox", checked: "" }), make("input", { type: "checkbox" })];
  const field = (label, control) => make("label", { class: "field" }, label, control);
  const tick = (label, control) => make("label", { class: "consent" }, control, label);
  const [finding, options] = [field("Find", old), make("div", { class: "row" }, tick("Whole words", whole), tick("Match capitals", exact))];
  const form = make("div", { class: "wanted", hidden: renamed && "" }, field("To do", what), finding, field("Change to", fresh), options);
  const [status, list] = [make("p", { role: "status" }), make("div", { class: "changes" })];
  const apply = make("button", { class: "primary", disabled: "" }, renamed ? "Rename" : "Make the changes");
  const undo = make("button", { hidden: "" });
  const title = renamed ? `Rename ${renamed.old} to ${renamed.name} throughout` : "Find and replace";
  const buttons = make("div", { class: "row" }, undo, make("button", { onclick: () => dialog.close() }, "Close"), apply);
  const dialog = make("dialog", { class: "widget replacing", "aria-label": title }, make("h2", {}, title), form, status, list, buttons);
  let [choices, source, done] = [{}, null, ""]; // `done` says what was just done, until more is asked for

  function edit() {
    if (done) return null;
    if (renamed) return { who: renamed.who, old: renamed.old, new: renamed.name };
    if (what.value) return fresh.value.trim() ? { who: what.value, new: fresh.value } : null;
    return old.value.trim() ? { old: old.value, new: fresh.value, whole_words: whole.checked, match_case: exact.checked } : null;
  }

  function draw(view) {
    source = view.source;
    view.cast.forEach(({ id, name }, n) => Object.assign(what.options[n + 1] ?? what.appendChild(make("option")), { value: id, text: `Rename ${name}` }));
    const guesses = view.guesses ? " Those in yellow are guesses." : "";
    status.textContent = done || (edit() ? `${view.count} to change.${guesses}` : "");
    showChanges(list, view, (id, choice) => ((choices[id] = choice), refresh()));
    apply.disabled = view.count === 0;
    undo.hidden = !view.undoable;
    undo.textContent = `Undo ${view.undoable}`;
  }

  function fail(error) {
    status.textContent = error.message;
    list.replaceChildren();
    apply.disabled = true;
  }

  const refresh = newest(() => ask("propose", { edit: edit(), choices }), draw, fail);
  const carryOut = (work) => unlessBusy(() => work().then((said) => ((done = said), (choices = {}), refresh()), fail));
  form.oninput = () => {
    [choices, done, apply.disabled] = [{}, "", true];
    finding.hidden = options.hidden = Boolean(what.value);
    refresh();
  };
  apply.onclick = carryOut(() => ask("apply_changes", { edit: edit(), choices, source }));
  undo.onclick = carryOut(() => ask("undo_changes"));
  document.querySelector(".gradio-container").append(dialog);
  dialog.showModal();
  refresh();
  return new Promise((resolve) => (dialog.onclose = resolve)).finally(() => dialog.remove());
}

/** Gives a function that sees the cast each time it is drawn, and offers in `node` to carry a new name through the book. */
export function offerRenaming(node, server, refresh) {
  const first = new Map(); // each member's name before the writer changed it
  return (members) => {
    for (const { id, name, aliases } of members) if (!aliases.includes(first.get(id))) first.set(id, name);
    // The cast keeps an old name as another only while the story uses it.
    const renamed = members.filter(({ id, name }) => first.get(id) !== name).map(({ id, name }) => ({ who: id, old: first.get(id), name }));
    fill(node, renamed, (one) =>
      make(
        "p",
        {},
        make("span", {}, `The story still says ${one.old}.`),
        make("button", { onclick: () => openReplacing(server, one).then(refresh) }, "Rename throughout…"),
        make("button", { onclick: () => (first.set(one.who, one.name), refresh()) }, "No"),
      ),
    );
  };
}
