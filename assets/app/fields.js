// Joins the controls of every tab to the drafts. fairycraft/ui/fields.py knows the owners and names.

import { isShown } from "./dom.js";
import { drafts } from "./drafts.js";

const REMEMBERED = 20; // of the values entered in a row, since the last few may have been refused

/**
 * Save whatever changes `control`, as the field `name` of the `owner` that `ids()` picks out.
 * Gives a function that shows the saved value, unless the writer's own is newer.
 */
export function bind(control, owner, name, ids = () => [], { held = false } = {}) {
  const field = () => ({ owner, ids: ids(), name });
  const isBox = control.type === "checkbox";
  const isText = control.matches("textarea, input:not([type])");
  const asText = (value) => (isBox ? (value ? "on" : "") : String(value).toWellFormed());
  let typingIn = null; // what the server has tidied, such as a last space, is not written back meanwhile
  let seen = []; // what the server may hold, as far as this control knows
  let entered = null;

  control.dataset.field = `${owner}.${name}`;
  control.addEventListener("input", () => {
    if (isText) typingIn = JSON.stringify(field());
    const draft = drafts.unsaved(field());
    if (!draft && entered !== null) seen = [entered, ...seen].slice(0, REMEMBERED);
    entered = asText(isBox ? control.checked : control.value);
    drafts.keepField(field(), entered, { held, bases: draft?.bases ?? seen });
  });
  for (const leaving of ["change", "blur"]) {
    control.addEventListener(leaving, () => {
      typingIn = null;
      drafts.release();
    });
  }

  return (saved) => {
    if (drafts.wasOvertaken(field())) typingIn = null;
    if (typingIn === JSON.stringify(field()) && document.activeElement === control) return;
    const draft = drafts.unsaved(field());
    if (!draft) [seen, entered] = [[asText(saved)], null];
    const value = draft?.value ?? saved;
    if (isBox) control.checked = Boolean(value);
    else if (control.type === "radio") control.checked = control.value === value;
    else if (control.value !== String(value)) control.value = value;
  };
}

/** Say in `label` whether all is saved, and in `news` what stands in the way. */
export function showSaving(element, label, news) {
  function show() {
    if (label) label.textContent = drafts.status;
    news.lasting("saving", drafts.trouble);
    if (isShown(element)) drafts.refusals.splice(0).forEach((refusal) => news.tell(refusal));
  }
  drafts.addEventListener("change", show);
  show();
}

/** The view that `ask` gives, or null if a field has changed since it was asked for. */
export async function freshView(ask) {
  const asked = drafts.changes;
  const view = await ask();
  return asked === drafts.changes ? view : null;
}
