// What holds for the whole book.

import { call, fill, isShown, keepFresh, make, onShown, openBook, partsOf } from "./dom.js";
import { bind, freshView, showSaving } from "./fields.js";
import { newsOf } from "./news.js";

export function start(element, server) {
  const parts = partsOf(element);
  const news = newsOf(parts);
  const shows = new Map([...parts.form.elements].map((control) => [control.name, bind(control, "book", control.name)]));

  function drawSlider({ owner, name, label, min, max, step }) {
    const [slider, number] = [make("input", { type: "range", min, max, step, "aria-label": label }), make("b")];
    const [show, showNumber] = [bind(slider, owner, name), () => (number.textContent = slider.value)];
    slider.addEventListener("input", showNumber);
    shows.set(name, (value) => (show(value), showNumber()));
    return make("label", { class: "slider" }, label, slider, number);
  }

  function draw({ values, choices, sliders }) {
    for (const [name, options] of Object.entries(choices)) {
      fill(parts.form.elements[name], options, ([value, label]) => make("option", { value, disabled: value ? null : "" }, label));
    }
    for (const [part, list] of Object.entries(sliders)) fill(parts[part], list, drawSlider);
    for (const [name, show] of shows) show(values[name]);
    parts.form.hidden = false;
  }

  async function load() {
    const view = await freshView(() => call(server, "view", { book: openBook() }));
    if (view) draw(view);
    return !view;
  }

  parts.form.onsubmit = (event) => event.preventDefault();
  showSaving(element, parts.saving, news);
  onShown(element, keepFresh(() => isShown(element) && news.trying(load), 1000));
}
