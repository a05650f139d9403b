// A composition's layers, to be dragged or changed by key. A change of place or size shows before the server answers.

import { make } from "./dom.js";

const SLOP = 4; // pixels that a tap may wander
const NUDGE = 0.01;
const GROWTH = 1.1;
const ALL_THE_WAY = 999;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = { "+": "larger", "=": "larger", "-": "smaller", f: "flip", p: "pin", pageup: "front", pagedown: "back", delete: "remove", backspace: "remove" };

const svgNode = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
const aboutFeet = ({ left, right, bottom }, across, down) => new DOMMatrix().scale(across, down, 1, (left + right) / 2, bottom);
/** Cut to the picture, so that a box's handles can be reached. */
const insetOf = ({ left, top, right, bottom }) => [top, 1 - right, 1 - bottom, left].map((share) => `${Math.max(share, 0) * 100}%`).join(" ");
const extent = ({ left, top, right, bottom }) => (right - left) * (bottom - top);

// What an edit will do to an area, in shares of the picture.
const FORESEEN = {
  move: (_, { across, down }) => new DOMMatrix().translate(across, down),
  resize: (area, { factor }) => aboutFeet(area, factor, factor),
  flip: (area) => aboutFeet(area, -1, 1),
};

export function layerCanvas({ parts, edit, select }) {
  // Two drawings, so that dragging does not repaint the backdrop; in a shadow root, since it has style rules.
  const [backdrop, foreground] = [svgNode("svg"), svgNode("svg")];
  for (const svg of [backdrop, foreground]) svg.style.cssText = "position: absolute; inset: 0; width: 100%; height: 100%; will-change: transform";
  foreground.style.pointerEvents = "none";
  parts.art.attachShadow({ mode: "open" }).append(backdrop, foreground);
  let layers = new Map(); // by key
  const boxes = new Map(); // by element id
  const foreseen = new Set(); // the `{ ids, matrix }` of changes that the server has not answered yet
  let view, selected;

  const elementOf = (id) => view.composition.elements.find((one) => one.id === id);
  const matrixOf = (id) => [...foreseen].filter(({ ids }) => ids.includes(id)).reduce((all, { matrix }) => matrix.multiply(all), new DOMMatrix());

  function areaOf(id) {
    const [{ left, top, right, bottom }, matrix] = [elementOf(id).area, matrixOf(id)];
    const [a, b] = [matrix.transformPoint({ x: left, y: top }), matrix.transformPoint({ x: right, y: bottom })];
    return { left: Math.min(a.x, b.x), top: a.y, right: Math.max(a.x, b.x), bottom: b.y };
  }

  function place() {
    const units = new DOMMatrix().scale(...view.size);
    for (const node of foreground.children) node.setAttribute("transform", units.multiply(matrixOf(node.dataset.id)).multiply(units.inverse()));
    for (const [id, box] of boxes) box.style.inset = insetOf(areaOf(id));
  }

  /** A change that can be shown with any arguments, and then be made or dropped. */
  function begin(name, id) {
    const [area, change] = [areaOf(id), { ids: view.attached[id], matrix: new DOMMatrix() }];
    const drop = () => foreseen.delete(change);
    function show(args) {
      change.matrix = FORESEEN[name](area, args);
      foreseen.add(change);
      place();
    }
    function commit(args, isNudge) {
      show(args);
      edit(name, { id_: id, ...args }, { isNudge, settled: drop });
    }
    return { show, commit, drop };
  }

  const tools = {
    smaller: ({ id }) => begin("resize", id).commit({ factor: 1 / GROWTH }, true),
    larger: ({ id }) => begin("resize", id).commit({ factor: GROWTH }, true),
    flip: ({ id }) => begin("flip", id).commit({}),
    front: ({ id }) => edit("reorder", { id_: id, steps: ALL_THE_WAY }),
    back: ({ id }) => edit("reorder", { id_: id, steps: -ALL_THE_WAY }),
    pin: ({ id, pinned }) => edit(pinned ? "release" : "pin", { id_: id }),
    remove: ({ id }) => edit("remove", { id_: id }),
  };
  for (const button of parts.tools.children) button.onclick = () => tools[button.value](selected);

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = parts.canvas.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  }

  /** What is painted under the pointer, or else the smallest thing around it: a finger easily misses a thin one. */
  function hit(event) {
    if (event.target.matches(".handle")) return selected.id;
    const { x, y } = pointOf(event);
    const around = view.composition.elements.filter(({ area }) => area.left < x && x < area.right && area.top < y && y < area.bottom);
    return event.composedPath().find((node) => node.dataset?.id)?.dataset.id ?? around.sort((a, b) => extent(a.area) - extent(b.area))[0]?.id;
  }

  parts.canvas.onpointerdown = (down) => {
    if (!down.isPrimary || down.button) return;
    down.preventDefault();
    const [id, isResizing] = [hit(down), down.target.matches(".handle")];
    select(id ?? null);
    if (!id) return;
    boxes.get(id).focus({ preventScroll: true });
    const [start, area, change] = [pointOf(down), areaOf(id), begin(isResizing ? "resize" : "move", id)];
    const reach = ({ x, y }) => Math.hypot((x - (area.left + area.right) / 2) * view.size[0], (y - area.bottom) * view.size[1]);
    let args = null;
    parts.canvas.setPointerCapture(down.pointerId);
    parts.canvas.onpointermove = (move) => {
      if (!move.isPrimary || (!args && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < SLOP)) return;
      const now = pointOf(move);
      change.show((args = isResizing ? { factor: reach(now) / reach(start) } : { across: now.x - start.x, down: now.y - start.y }));
    };
    parts.canvas.onpointerup = parts.canvas.onpointercancel = (end) => {
      if (!end.isPrimary) return;
      parts.canvas.onpointermove = parts.canvas.onpointerup = parts.canvas.onpointercancel = null;
      if (args && end.type === "pointerup") return change.commit(args);
      change.drop();
      place();
    };
  };

  parts.boxes.onkeydown = (event) => {
    const [arrow, tool] = [ARROWS[event.key], tools[KEYS[event.key.toLowerCase()]]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || tool)) return;
    event.preventDefault();
    select(event.target.value); // the focus alone does not, or Tab could not leave for the tools
    if (tool) return tool(selected);
    const [across, down] = arrow.map((way) => way * NUDGE * (event.shiftKey ? 5 : 1));
    begin("move", selected.id).commit({ across, down }, true);
  };

  function drawLayer({ key, id, svg }) {
    if (layers.has(key)) return layers.get(key);
    const node = svgNode("g");
    node.innerHTML = svg; // drawn by the server from bundled art; no words of the book are in it
    node.dataset.id = id;
    if (id) node.style.cssText = "pointer-events: visiblePainted; cursor: grab";
    return node;
  }

  /** They keep their order when the layers change theirs, so that the focus stays. */
  function drawBoxes() {
    for (const { id, what, pinned } of view.composition.elements) {
      if (!boxes.has(id)) {
        const handles = ["left", "right"].map((side) => make("i", { class: `handle ${side}` }));
        const box = make("button", { "aria-label": what, value: id, onclick: () => select(id) }, make("span", {}, what), ...handles);
        boxes.set(id, parts.boxes.appendChild(box));
      }
      boxes.get(id).ariaPressed = id === selected?.id;
      boxes.get(id).classList.toggle("pinned", pinned);
    }
    for (const [id, box] of boxes) {
      if (elementOf(id)) continue;
      box.remove();
      boxes.delete(id);
    }
  }

  function draw(fresh, element) {
    selected = element;
    if (fresh !== view) {
      view = fresh;
      layers = new Map(view.layers.map((layer) => [layer.key, drawLayer(layer)]));
      const [first, ...rest] = layers.values();
      if (backdrop.firstChild !== first) backdrop.replaceChildren(first);
      foreground.replaceChildren(...rest);
      for (const svg of [backdrop, foreground]) svg.setAttribute("viewBox", `0 0 ${view.size.join(" ")}`);
      const { aspect, words, gutter } = view.composition.framing;
      parts.canvas.closest("dialog").style.setProperty("--aspect", aspect);
      [parts.words.hidden, parts.fold.hidden] = [!words, !gutter];
      if (words) parts.words.style.inset = insetOf(words);
    }
    drawBoxes();
    place();
    parts.tools.hidden = !selected;
    parts.hint.hidden = Boolean(selected);
    parts.tools.querySelector("[value=pin]").ariaPressed = Boolean(selected?.pinned);
  }

  return { draw, known: () => [...layers.keys()] };
}
