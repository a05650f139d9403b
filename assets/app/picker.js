// A character's traits, beside a drawing that follows them. fairycraft/ui/picker.py lists the controls.

import { make } from "./dom.js";
import { bind } from "./fields.js";

let made = 0;
const newId = () => `picker-${made++}`;

// Each of these gives its `node`, the `input` whose value is saved ("" for automatic), and a way
// to `describe` the character as all is settled.

function menu({ trait, label, options }) {
  const automatic = make("option", { value: "" });
  const input = make("select", {}, automatic, ...Object.entries(options).map(([value, words]) => make("option", { value }, words)));
  const describe = (settled) => {
    const words = !input.value && options[settled[trait]];
    automatic.textContent = words ? `Auto: ${words}` : "Auto";
  };
  return { node: make("label", { class: "field" }, label, input), input, describe };
}

function noun({ trait, label, words, most }) {
  const list = make("datalist", { id: newId() });
  const input = make("input", { list: list.id, maxlength: most, "aria-label": label });
  const describe = (settled) => {
    input.placeholder = !input.value && settled[trait] ? `Auto: ${settled[trait]}` : "Auto";
    const offered = words[settled.species] ?? words[""] ?? [];
    if (offered.join() !== [...list.options].map((one) => one.value).join()) list.replaceChildren(...offered.map((value) => make("option", { value })));
  };
  return { node: make("label", { class: "field" }, label, input, list), input, describe };
}

function colour({ trait, label, swatches }) {
  const [input, name] = [make("input", { type: "hidden" }), newId()];
  const choose = (event) => {
    input.value = event.target.value;
    input.dispatchEvent(new Event("input"));
  };
  const radio = (words, value) => make("input", { type: "radio", name, value, title: words, "aria-label": words, style: `--swatch: ${value}`, oninput: choose });
  const radios = [radio("Auto", ""), ...Object.entries(swatches).map((swatch) => radio(...swatch))];
  const own = make("input", { type: "color", title: "Another colour", "aria-label": "Another colour", oninput: choose });
  const describe = (settled) => {
    for (const one of radios) one.checked = one.value === input.value;
    own.classList.toggle("chosen", !radios.some((one) => one.checked));
    if (document.activeElement !== own) own.value = input.value || settled[trait] || "#ffffff";
    if (!input.value) radios[0].style.setProperty("--swatch", settled[trait] ?? "transparent");
  };
  const automatic = make("label", {}, radios[0], "Auto");
  return { node: make("fieldset", { class: "swatches" }, make("legend", {}, label), automatic, ...radios.slice(1), own, input), input, describe };
}

/**
 * `groups` lists the controls, `ids()` picks out the character, and `draw(chosen)` promises an SVG.
 * Gives the `element`, a `thumbnail` of the drawing, and a way to `show` the saved character.
 */
export function makePicker({ groups, ids, portrait, cutout, draw }) {
  const [drawing, thumbnail] = [0, 1].map(() => make("img", { src: cutout, alt: cutout ? "As cut out" : "As drawn" }));
  const [sections, controls] = [[], []];
  const traits = make("div", { class: "traits" });
  const beside = make("div", { class: "beside" }, drawing, portrait && make("img", { src: portrait, alt: "The photo" }));
  const element = make("details", { class: "picker" }, make("summary", {}, "Choose the details"), make("div", {}, beside, traits));
  let member, drawn, isDrawing;

  const choices = () => ({ ...member.appearance, ...Object.fromEntries(controls.map(({ trait, input }) => [trait, input.value.trim() || null])) });

  /** One request at a time, so that dragging through colours shows the latest and skips the rest. */
  async function redraw() {
    const wanted = JSON.stringify([choices(), member.settled]);
    if (cutout || isDrawing || wanted === drawn) return;
    isDrawing = true;
    const svg = await draw(choices()).catch(() => null); // the next view tries again
    isDrawing = false;
    if (!svg) return;
    drawn = wanted;
    drawing.src = thumbnail.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    redraw();
  }

  function describe() {
    const mine = member.kind === "person" && !member.settled.species ? "people" : "others";
    for (const { only, node } of sections) node.hidden = Boolean(only) && only !== mine;
    for (const control of controls) {
      control.describe(member.settled);
      control.node.classList.toggle("chosen", Boolean(control.input.value));
    }
    redraw();
  }

  function show(saved) {
    member = saved;
    for (const control of controls) control.show(member.appearance[control.trait] ?? "");
    describe();
  }

  function drawControl(listed) {
    const control = (listed.options ? menu : listed.swatches ? colour : noun)(listed);
    controls.push({ ...control, trait: listed.trait, show: bind(control.input, "character", `appearance.${listed.trait}`, ids) });
    control.input.addEventListener("input", describe);
    return control.node;
  }

  function build() {
    for (const { title, only, traits: listed } of groups) {
      sections.push({ only, node: make("fieldset", {}, make("legend", {}, title), ...listed.map(drawControl)) });
    }
    const hint = cutout
      ? "The collage shows this cut-out. These choices guide a diffusion painter; unlock to have the collage draw them."
      : "Auto follows the description, then the photos, then the family. What you choose here always wins.";
    traits.append(make("p", { class: "hint" }, hint), ...sections.map(({ node }) => node));
    if (member) show(member);
  }

  element.addEventListener("toggle", build, { once: true });
  return { element, thumbnail, show };
}
