// The open page's plan, field by field. A change to it makes the plan the writer's own.

import { fill, make } from "./dom.js";

const NOTHING = { characters: [], action: "", place: "", things: [], feeling: "calm", time: "day", weather: "clear" };

export function sceneEditor({ parts, act }) {
  const fields = parts.scene.elements;
  let characters = [];
  const save = (changes) => act("set_scene", { fields: changes });

  parts.scene.onsubmit = (event) => event.preventDefault();
  parts.scene.oninput = ({ target: { name, value, checked } }) => {
    if (name === "characters") {
      characters = characters.filter((one) => one !== value).concat(checked ? [value] : []);
      save({ characters });
    } else if (name === "things") {
      save({ things: value.split(",").map((thing) => thing.trim()).filter(Boolean) });
    } else save({ [name]: value.trim() });
  };

  function draw({ page, cast, choices }, showField) {
    const scene = page.scene ?? NOTHING;
    characters = page.characters;
    for (const [name, values] of Object.entries(choices)) fill(fields[name], values, (value) => make("option", {}, value));
    for (const name of ["action", "place", ...Object.keys(choices)]) showField(fields[name], scene[name]);
    showField(fields.things, scene.things.join(", "));
    fill(parts.figures, cast.map(({ name }) => name), (name) =>
      make("label", {}, make("input", { type: "checkbox", name: "characters", value: name }), name),
    );
    for (const box of parts.figures.querySelectorAll("input")) box.checked = characters.includes(box.value);
  }

  return { draw };
}
