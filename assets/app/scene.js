// The open page's plan, field by field. A change to it makes the plan the writer's own.

import { fill, make } from "./dom.js";
import { bind } from "./fields.js";

const NOTHING = { action: "", place: "", things: [], feeling: "calm", time: "day", weather: "clear" };

/** `onPage()` gives the ids that pick out the page that is shown. */
export function sceneEditor({ parts, onPage }) {
  const controls = parts.scene.elements;
  const fields = Object.keys(NOTHING).map((name) => [name, bind(controls[name], "scene", name, onPage)]);
  const figures = new Map(); // by id, what shows whether each is in the picture

  parts.scene.onsubmit = (event) => event.preventDefault();

  function drawFigure({ id, name }) {
    const box = make("input", { type: "checkbox" });
    figures.set(id, bind(box, "figure", id, onPage));
    return make("label", {}, box, name);
  }

  function draw({ page, cast, choices }) {
    const scene = page.scene ?? NOTHING;
    for (const [name, values] of Object.entries(choices)) fill(controls[name], values, (value) => make("option", {}, value));
    for (const [name, show] of fields) show(name === "things" ? scene.things.join(", ") : scene[name]);
    fill(parts.figures, cast, drawFigure);
    for (const { id, name } of cast) figures.get(id)(page.characters.includes(name));
  }

  return { draw };
}
