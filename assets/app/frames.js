// Moving and resizing the text frame of a page that the server has drawn.

import { make } from "./dom.js";
import { drafts } from "./drafts.js";

const [SMALLEST, STEP] = [0.1, 0.02]; // shares of the page
const SLIP = 4; // pixels that a click may stray
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Save a frame's left, top, right and bottom. With none, the layout places the words again. */
export function placeFrame(pageId, edges) {
  drafts.keepField({ owner: "page", ids: [pageId], name: "text_frame" }, edges.map((edge) => edge.toFixed(3)).join());
}

/** Lay a frame over the words of `page`. Drag it, its grip or its corner; or use the arrows, with Shift to resize. */
export function movableFrame(page, pageId, label, onClick = () => {}) {
  const words = page.querySelector("[data-frame]");
  if (!words) return null;
  let edges = words.dataset.frame.split(",").map((edge) => clamp(Number(edge), 0, 1));
  // One line of words is lower than a frame may be saved.
  edges = edges.map((edge, n) => (n < 2 ? Math.min(edge, 1 - SMALLEST) : Math.max(edge, Math.min(edges[n - 2] + SMALLEST, 1))));
  const corner = make("span", { class: "corner" });
  const frame = make("div", { class: "text-frame", tabindex: 0, role: "group", "aria-label": `${label}. Arrows move it; with Shift they resize it.` }, make("span", { class: "grip" }), corner);

  function show([left, top, right, bottom], dx = 0, dy = 0, resizing = false) {
    if (resizing) edges = [left, top, clamp(right + dx, left + SMALLEST, 1), clamp(bottom + dy, top + SMALLEST, 1)];
    else edges = [left, top, right, bottom].map((edge, n) => edge + (n % 2 ? clamp(dy, -top, 1 - bottom) : clamp(dx, -left, 1 - right)));
    frame.style.inset = [edges[1], 1 - edges[2], 1 - edges[3], edges[0]].map((share) => `${100 * share}%`).join(" ");
  }

  frame.onpointerdown = (down) => {
    const [from, { width, height }] = [edges, page.getBoundingClientRect()];
    frame.setPointerCapture(down.pointerId);
    frame.classList.add("moving");
    frame.onpointermove = (move) => {
      const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
      if (edges !== from || Math.hypot(dx, dy) > SLIP) show(from, dx / width, dy / height, down.target === corner);
    };
    frame.onpointercancel = () => (show(from), (edges = from)); // the finger was scrolling
    frame.onclick = () => edges === from && down.target === frame && onClick();
    frame.onlostpointercapture = () => {
      frame.onpointermove = null;
      frame.classList.remove("moving");
      if (edges !== from) placeFrame(pageId, edges);
    };
  };
  frame.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    show(edges, ...ARROWS[event.key].map((way) => way * STEP), event.shiftKey);
    placeFrame(pageId, edges);
  };
  show(edges);
  page.append(frame);
  return frame;
}
