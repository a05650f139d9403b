// A server is connected in two steps, so that what it will be sent is read before anything is.

import { call, ignoreDoubleClicks, keepFresh, make, partsOf, unlessBusy } from "./dom.js";

export function start(element, server) {
  const cards = [...element.querySelectorAll("[data-role]")].map((card) => startCard(card, server, () => refresh()));

  function draw(view) {
    for (const words of element.querySelectorAll(".consent span")) words.textContent = view.pictures;
    for (const drawCard of cards) drawCard(view);
  }

  // The list of models above already says when FairyCraft is not answering.
  const refresh = keepFresh(() => call(server, "view").then(draw, () => false));
  ignoreDoubleClicks(element);
}

function startCard(card, server, refresh) {
  const { role } = card.dataset;
  const parts = partsOf(card);
  const fields = parts.form.elements;
  let current = null;

  async function attempt(action) {
    parts.problem.textContent = "";
    try {
      await action();
    } catch (error) {
      parts.problem.textContent = error.message;
      parts.problem.scrollIntoView({ block: "nearest" });
    }
    refresh(); // not awaited, or a press that answers what has just been shown would be ignored
  }

  function showFound(found) {
    parts.found.hidden = !found;
    parts.submit.textContent = found ? "Use this server" : "Look for it";
    parts.told.textContent = found?.disclosure ?? "";
    fields.model.replaceChildren(...(found?.models ?? []).map((name) => make("option", { value: name }, name)));
  }

  async function submit() {
    const typed = { role, address: fields.address.value, key: fields.key.value };
    if (parts.found.hidden) {
      parts.submit.textContent = "Looking…";
      let found = null;
      try {
        found = await call(server, "look", typed);
      } finally {
        showFound(typed.address === fields.address.value ? found : null);
      }
      return;
    }
    const painting = fields.side && {
      side: Number(fields.side.value),
      workflow: (await fields.workflow.files[0]?.text()) ?? "",
      pictures: fields.pictures.checked,
    };
    await call(server, "connect", { ...typed, model: fields.model.value, ...painting });
    await refresh();
  }

  const submitOnce = unlessBusy(() => attempt(submit));
  parts.form.onsubmit = (event) => {
    event.preventDefault();
    submitOnce(event);
  };
  fields.address.oninput = fields.key.oninput = () => showFound(null);
  parts.disconnect.onclick = () =>
    confirm(`Disconnect ${current.address}? FairyCraft forgets its address, key and workflow.`) &&
    attempt(() => call(server, "disconnect", { role }));
  if (parts.pictures) parts.pictures.onchange = () => attempt(() => call(server, "allow_pictures", { allowed: parts.pictures.checked }));
  showFound(null);

  return (view) => {
    const hadFocus = card.contains(document.activeElement) && Boolean(current) !== Boolean(view[role]);
    current = view[role];
    parts.form.hidden = Boolean(current);
    parts.connected.hidden = !current;
    if (hadFocus) (current ? parts.disconnect : fields.address).focus();
    if (!current) return;
    parts.form.reset();
    showFound(null);
    parts.using.textContent = `Connected: ${current.model}`;
    parts.disclosure.textContent = current.disclosure;
    if (parts.pictures) parts.pictures.checked = current.pictures;
  };
}
