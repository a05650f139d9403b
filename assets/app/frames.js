// Moving and resizing the text frame of a page that the server has drawn.

import { make } from "./dom.js";
import { drafts } from "./drafts.js";

const [SMALLEST, STEP] = [0.1, 0.02]; // shares of the page
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Save a frame's left, top, right and bottom. With none, the layout places the words again. */
export function placeFrame(pageId, edges) {
  drafts.keepField({ owner: "page", ids: [pageId], name: "text_frame" }, edges.map((edge) => edge.toFixed(3)).join(), false);
}

/** Lay a frame over the words of `page`. Drag it or its corner; or use the arrows, with Shift to resize. */
export function movableFrame(page, pageId, label) {
  const words = page.querySelector("[data-frame]");
  if (!words) return null;
  let edges = words.dataset.frame.split(",").map((edge) => clamp(Number(edge), 0, 1));
  const corner = make("span");
  const frame = make("div", { class: "text-frame", tabindex: 0, role: "group", "aria-label": `${label}. Arrows move it; with Shift they resize it.` }, corner);
  frame.style.cssText = "position:absolute;outline:1px dashed #fff;box-shadow:0 0 0 2px #0007;cursor:move;touch-action:none";
  corner.style.cssText = "position:absolute;right:-9px;bottom:-9px;width:18px;height:18px;border:2px solid #333;border-radius:50%;background:#fff;cursor:nwse-resize";

  function show([left, top, right, bottom], dx = 0, dy = 0, resizing = false) {
    if (resizing) edges = [left, top, clamp(right + dx, left + SMALLEST, 1), clamp(bottom + dy, top + SMALLEST, 1)];
    else edges = [left, top, right, bottom].map((edge, n) => edge + (n % 2 ? clamp(dy, -top, 1 - bottom) : clamp(dx, -left, 1 - right)));
    frame.style.inset = [edges[1], 1 - edges[2], 1 - edges[3], edges[0]].map((share) => `${100 * share}%`).join(" ");
  }

  frame.onpointerdown = (down) => {
    const [from, { width, height }] = [edges, page.getBoundingClientRect()];
    frame.setPointerCapture(down.pointerId);
    frame.classList.add("moving");
    frame.onpointermove = (move) => show(from, (move.clientX - down.clientX) / width, (move.clientY - down.clientY) / height, down.target === corner);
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
