// What holds for the whole book.

import { arrangeTools } from "./arrange.js";
import { call, fill, ignoreDoubleClicks, inTurn, isShown, keepFresh, make, onShown, openBook, partsOf, reveal } from "./dom.js";
import { drafts } from "./drafts.js";
import { bind, freshView, showSaving } from "./fields.js";
import { movableFrame, placeFrame } from "./frames.js";
import { newsOf } from "./news.js";
import { undoButtons } from "./undo.js";

export function start(element, server) {
  const parts = partsOf(element);
  const news = newsOf(parts);
  const ask = (name) => call(server, name, { book: openBook() });
  const queue = inTurn(news.complain);
  const showSteps = undoButtons(element, parts, (direction) => queue(() => travel(direction)));
  const controls = [...parts.form.elements].filter((control) => control.name);
  let drawnCover = "";
  const arranging = arrangeTools({ beside: parts.unplace, news });
  const shows = new Map(controls.map((control) => [control.name, bind(control, "book", control.name, undefined, { held: Boolean(control.list) })]));

  async function travel(direction) {
    await drafts.flush();
    const changed = await ask(direction);
    news.clear();
    drafts.changes++;
    await refresh();
    if (changed) reveal(parts.form.querySelector(`[data-field="book.${changed}"]`) ?? parts[changed]);
  }

  function drawSlider({ owner, name, label, min, max, step }) {
    const [slider, number] = [make("input", { type: "range", min, max, step, "aria-label": label }), make("b")];
    const [show, showNumber] = [bind(slider, owner, name), () => (number.textContent = slider.value)];
    slider.addEventListener("input", showNumber);
    shows.set(name, (value) => (show(value), showNumber()));
    return make("label", { class: "slider" }, label, slider, number);
  }

  function draw({ values, choices, sliders, languages, detected, ...steps }) {
    showSteps(steps);
    fill(parts.languages, languages, ([value, label]) => make("option", { value }, label));
    parts.form.elements.language.placeholder = `Found from the words: ${detected}`;
    for (const [name, options] of Object.entries(choices)) {
      fill(parts.form.elements[name], options, ([value, label]) => make("option", { value, disabled: value ? null : "" }, label));
    }
    for (const [part, list] of Object.entries(sliders)) fill(parts[part], list, drawSlider);
    for (const [name, show] of shows) show(values[name]);
    parts.form.hidden = false;
  }

  function drawCover({ html, placed, file }) {
    if (html !== drawnCover && !parts.cover.querySelector(".moving")) {
      const hadFocus = parts.cover.contains(document.activeElement);
      parts.cover.innerHTML = drawnCover = html; // the server has escaped the writer's words
      const page = parts.cover.querySelector(".page");
      page.style.width = "100%";
      const frame = movableFrame(page, "cover", "Where the cover's words go");
      if (hadFocus) frame?.focus();
    }
    parts.unplace.hidden = !placed;
    arranging.draw("cover", file);
  }

  async function load() {
    const view = await freshView(() => ask("view"));
    if (view) draw(view);
    const cover = await freshView(() => ask("cover"));
    if (cover && isShown(element)) drawCover(cover);
    return !(view && cover);
  }

  parts.form.onsubmit = (event) => event.preventDefault();
  parts.unplace.onclick = () => placeFrame("cover", []);
  // The cover's style sheet names only its own fonts, and would hold for the desk's pages too.
  new ResizeObserver(() => isShown(element) || (parts.cover.innerHTML = drawnCover = "")).observe(element);
  showSaving(element, parts.saving, news);
  ignoreDoubleClicks(element);
  const refresh = keepFresh(() => isShown(element) && news.trying(load), 1000);
  onShown(element, refresh);
  drafts.addEventListener("saved", refresh);
}
