// What the writer sets for the open page: emphasis, layout, translation and art note.

import { fill, make } from "./dom.js";
import { bind } from "./fields.js";

export function emphasisButtons(group, editor) {
  const buttons = [...group.querySelectorAll("button")];
  for (const button of buttons) {
    button.onmousedown = (event) => event.preventDefault(); // the words keep the focus
    button.onclick = () => editor.toggle(button.value);
  }
  editor.addEventListener("select", () => {
    const { emphasis } = editor;
    for (const button of buttons) button.ariaPressed = Boolean(emphasis[button.value]);
  });
}

export function pageSettings(parts) {
  let shown = null;
  const bound = (control, name) => bind(control, "page", name, () => [shown.id]);
  const shows = [["translation", parts.translation], ["art_note", parts.artNote], ["spread", parts.twoPages]].map(
    ([name, control]) => [name, bound(control, name)],
  );

  function drawLayout([value, label]) {
    const radio = make("input", { type: "radio", name: "layout", value });
    shows.push(["layout", bound(radio, "layout")]);
    return make("label", {}, radio, make("span", { class: `sketch ${value || "usual"}` }), label);
  }

  function draw({ page, layouts, second_language: second }) {
    shown = page;
    fill(parts.layouts, [["", "Like the rest of the book"], ...Object.entries(layouts)], drawLayout);
    parts.translation.lang = second;
    for (const [name, show] of shows) show(page[name] ?? "");
  }

  return { draw };
}
