// Correcting a picture by hand: the dialog, and the button and notes that lead to it.
// fairycraft/ui/arrange_actions.py works out each change. It is then saved as a draft, like any field.

import { choicesPanel } from "./arrange-choices.js";
import { layerCanvas } from "./arrange-canvas.js";
import { call, ignoreDoubleClicks, inTurn, make, openBook, partsOf } from "./dom.js";
import { drafts } from "./drafts.js";
import { newsOf } from "./news.js";
import { undoButtons } from "./undo.js";

const ONE_STEP_MS = 600; // nudges this close together are saved, and so undone, as one

const started = Promise.withResolvers();
const ask = async (name, args) => call((await started.promise).server, name, { book: openBook(), ...args });

let tabNews = null; // of the tab that last showed a picture
let session = null; // of the open dialog

drafts.saveWith("composition", async ({ field, value }) => {
  const [page] = field.ids;
  const { file, refusal } = await ask("save", { page, composition: value });
  if (session?.page === page) session.saved(file);
  if (refusal) (session?.news ?? tabNews)?.tell(`A change to the picture was not saved. ${refusal}`);
  return {};
});

export function start(element, server) {
  started.resolve({ server, template: element.querySelector("template") });
}

/** Puts an Arrange button `beside` another, with notes under their row. `refresh` redraws their tab. */
export function arrangeTools({ beside, news, refresh }) {
  let shown = {};
  const open = (wanted) => arrange(shown.page, wanted).then(refresh, news.complain);
  const button = make("button", { type: "button", hidden: "", title: "Move, add and change things in the picture", onclick: () => open() }, "Arrange");
  const [omissionsRow, pinsRow] = [0, 1].map(() => make("div", { class: "arrange-chips" }));
  beside.after(button);
  beside.parentElement.after(omissionsRow, pinsRow);

  async function draw(page, file) {
    tabNews = news;
    session?.noticed(page, file);
    if (page === shown.page && file === shown.file) return;
    const asked = (shown = { page, file });
    const notes = file && (await ask("notes", { page }).catch(() => void (asked.file = null))); // the next view tries again
    if (asked !== shown) return;
    button.hidden = !notes;
    chips(omissionsRow, "Not in the picture:", notes?.omissions, (wanted) => findButton(wanted, open));
    chips(pinsRow, "Pinned:", notes?.pins.length ? [notes.pins] : [], (pins) =>
      make("button", { type: "button", class: "quiet", onclick: () => open() }, pins.map(({ label }) => label).join(", ")),
    );
  }

  return { draw };
}

function chips(row, heading, items = [], draw) {
  row.replaceChildren(...(items.length ? [make("small", {}, heading), ...items.map(draw)] : []));
}

function findButton(wanted, find) {
  return make("button", { type: "button", class: "omission", onclick: () => find(wanted), "aria-label": `Find ${wanted.omission}` }, wanted.omission, make("b", {}, "Find"));
}

/** Opens the dialog, at the tiles for a `wanted` omission if one is given. Resolves once it is closed and all is saved. */
async function arrange(page, wanted) {
  const dialog = (await started.promise).template.content.firstElementChild.cloneNode(true);
  const parts = partsOf(dialog);
  const closed = new Promise((resolve) => (dialog.onclose = resolve));
  parts.done.onclick = () => dialog.close();
  parts.paint.onclick = () => dialog.close("paint");
  ignoreDoubleClicks(dialog);
  document.querySelector(".gradio-container").append(dialog);
  dialog.showModal();
  parts.done.focus();
  try {
    await drafts.flush();
    const view = await ask("open", { page });
    if (!dialog.open) return;
    const own = (session = startSession(dialog, page, view));
    if (wanted) own.find(wanted);
    await closed;
    session = null;
    await own.end();
  } finally {
    dialog.remove();
  }
  await drafts.flush();
  if (dialog.returnValue === "paint") await ask("paint", { page });
}

function startSession(dialog, page, view) {
  const parts = partsOf(dialog);
  const news = newsOf(parts);
  const queue = inTurn(news.complain);
  const firstFile = view.file;
  let [file, selected, waiting, undone, step] = [view.file, null, 0, 0, {}];

  const canvas = layerCanvas({ parts, edit, select });
  const choices = choicesPanel({ parts, choices: view.choices, ask, edit, news });
  const showSteps = undoButtons(dialog, parts, travel);
  const isBusy = () => waiting > 0 || drafts.status !== "Saved";

  /** `settled` is called just before the answer is drawn, or on failure. */
  function edit(name, args, { omission = "", isNudge = false, settled } = {}) {
    return inOrder(async () => {
      const asked = { page, composition: view.composition, name, arguments: args, omission, known: canvas.known() };
      view = await ask("edit", asked).finally(settled);
      const [kind, at] = [isNudge && `${name} ${args.id_}`, Date.now()];
      step = { kind, at, name: kind && kind === step.kind && at - step.at < ONE_STEP_MS ? step.name : crypto.randomUUID() };
      drafts.keepField({ owner: "composition", ids: [page], name: step.name }, JSON.stringify(view.composition));
      undone = 0;
      if (name.startsWith("add_")) selected = view.composition.elements.at(-1).id;
    });
  }

  function inOrder(task) {
    waiting++;
    return queue(async () => {
      try {
        await task();
        news.clear();
      } finally {
        waiting--;
        draw();
      }
    });
  }

  async function reload() {
    view = await ask("current", { page });
    file = view.file;
  }

  /** The desk's own history, but never back beyond the opening, where changes would be out of sight. */
  function travel(direction) {
    return inOrder(async () => {
      await drafts.flush();
      if (direction === "undo" ? file === firstFile : undone === 0) return;
      await ask(direction, { page });
      undone += direction === "undo" ? 1 : -1;
      await reload();
    });
  }

  function select(id) {
    if (id === selected) return;
    selected = id;
    draw();
  }

  function find({ select: id, ...where }) {
    if (id) select(id);
    choices.show(where);
  }

  function drawStatus() {
    parts.saved.textContent = waiting ? "Saving…" : drafts.status;
    showSteps({ can_undo: file !== firstFile || isBusy(), can_redo: undone > 0 });
    news.lasting("saving", drafts.trouble);
  }

  function draw() {
    if (!dialog.open) return;
    const element = view.composition.elements.find(({ id }) => id === selected);
    selected = element?.id ?? null;
    canvas.draw(view, element);
    choices.draw(view.composition, element);
    const cross = (label, name, args) => make("button", { class: "cross", "aria-label": label, title: label, onclick: () => edit(name, args) }, "×");
    chips(parts.omissions, "Not in the picture:", view.omissions, (one) =>
      make("span", { class: "chip" }, findButton(one, find), cross(`Do without ${one.omission}`, "dismiss_omission", { omission: one.omission })),
    );
    chips(parts.pins, "Pinned:", view.pins, ({ id, label }) =>
      make("span", { class: "chip pin" }, label, cross(`Release ${label}`, "release", { id_: id })),
    );
    if (!dialog.contains(document.activeElement)) parts.done.focus({ preventScroll: true });
    drawStatus();
  }

  parts.sketch.hidden = !view.is_sketch;
  parts.paint.hidden = !view.can_paint;
  drafts.addEventListener("change", drawStatus);
  draw();

  return {
    page,
    news,
    find,
    saved: (name) => (file = name ?? file),
    /** A picture that was being painted may arrive while the dialog is open. */
    noticed: (id, name) => id === page && name && name !== file && !isBusy() && inOrder(reload),
    end: () => queue(() => drafts.removeEventListener("change", drawStatus)),
  };
}
