// The open spread, as the server has laid it out for print, with the editor in place of the open page's words.

import { make, morph } from "./dom.js";
import { movableFrame, placeFrame } from "./frames.js";
import { breakLine } from "./lines.js";

const BY_TOUCH = matchMedia("(pointer: coarse), (max-width: 620px)");
const smallestType = () => (BY_TOUCH.matches ? 16 : 12); // pixels; smaller words are typed below the spread
const lettersIn = (text) => text.replace(/[^\p{L}\p{N}]/gu, ""); // print has its own punctuation
const pixels = (node, property) => parseFloat(getComputedStyle(node)[property]);

export function spread({ parts, editor, turnTo }) {
  const { stage, printed, words: holder } = parts;
  let drawn = null;
  let isTyping = false; // meanwhile lines use the frame's whole width, so that they do not break anew at each save

  const ownFrames = () => [...printed.querySelectorAll(`[data-number="${drawn?.number}"] .words`)];
  const ownLines = (frame) => [...frame.querySelectorAll("p:not(.translation) .line")];

  function draw({ page, pages }) {
    const fresh = { ...page.printed, id: page.id, number: pages.findIndex(({ id }) => id === page.id) + 1, ids: pages.map(({ id }) => id) };
    if (fresh.id !== drawn?.id) isTyping = false;
    const isBetweenWords = isTyping && !editor.text.trim(); // the frame stays for the next ones
    if (JSON.stringify(fresh) !== JSON.stringify(drawn) && !isBetweenWords && !printed.querySelector(".moving")) {
      const focused = printed.contains(document.activeElement) && document.activeElement.className;
      for (const control of printed.querySelectorAll(".turn, .text-frame")) control.remove();
      morph(printed, (drawn = fresh).html); // the server has escaped the writer's words
      addControls();
      if (focused) printed.getElementsByClassName(focused)[0]?.focus({ preventScroll: true });
    }
    parts.unplace.hidden = !drawn.is_placed;
    fit();
  }

  function addControls() {
    for (const page of printed.querySelectorAll(`.page:not([data-number="${drawn.number}"])`)) {
      const { number } = page.dataset;
      if (number) page.append(make("button", { class: "turn", onclick: () => turnTo(drawn.ids[number - 1]) }, make("span", {}, `Go to page ${number}`)));
    }
    const [frame] = ownFrames();
    if (frame) movableFrame(frame.closest(".page"), drawn.id, "Where the words go", () => editor.focusEnd());
  }

  function fit() {
    const [frame, ...more] = ownFrames();
    const lines = frame ? ownLines(frame) : [];
    const isOnPage = lines.length > 0 && more.length === 0 && pixels(frame, "fontSize") >= smallestType();
    stage.classList.toggle("on-page", isOnPage);
    stage.classList.toggle("typing", isTyping);
    frame?.classList.toggle("typed-over", isOnPage);
    const type = printed.querySelector(".trim");
    holder.style.cssText = type ? `font-family:${getComputedStyle(type).fontFamily}` : "";
    if (isOnPage) placeOver(frame);
    copyLineStyles(lines, isOnPage && !isTyping);
  }

  function placeOver(frame) {
    const [origin, page, box] = [stage, frame.closest(".page"), frame].map((node) => node.getBoundingClientRect());
    const [left, , right] = frame.dataset.frame.split(",").map(Number);
    const room = isTyping ? { left: page.left + left * page.width, width: (right - left) * page.width } : box;
    const { fontSize, color, textAlign } = getComputedStyle(frame);
    Object.assign(holder.style, { left: `${room.left - origin.left}px`, top: `${box.top - origin.top}px`, width: `${room.width}px`, color, textAlign });
    holder.style.setProperty("--size", fontSize);
    holder.style.setProperty("--loud", frame.style.getPropertyValue("--accent"));
  }

  /** Each typed line takes its breaks, leading, direction and size of big words from the lines that print it. */
  function copyLineStyles(lines, withBreaks) {
    const rowsOf = new Map();
    let pending = [];
    for (const row of lines) {
      pending.push(row);
      if (!row.matches(".ends, :last-child")) continue;
      rowsOf.set(lettersIn(pending.map((one) => one.textContent).join("")), pending);
      pending = [];
    }
    for (const line of editor.area.children) {
      const own = rowsOf.get(lettersIn(line.textContent));
      const rows = own && withBreaks ? own.slice(0, -1) : [];
      breakLine(line, rows.map((row) => [...lettersIn(row.textContent)].length));
      if (!own) continue;
      const ems = (node, property) => pixels(node, property) / pixels(node.closest(".words"), "fontSize");
      const least = (property) => Math.min(...own.map((row) => ems(row, property)));
      const big = own.map((row) => row.querySelector(".display")).find(Boolean);
      line.dir = own[0].closest("p").dir;
      line.style.cssText = `--leading:${least("lineHeight")};--largest:${least("fontSize")}`;
      if (big) line.style.cssText += `--big:${ems(big, "fontSize")};--display:${getComputedStyle(big).fontFamily}`;
    }
  }

  function setTyping(typing) {
    if (typing === isTyping) return;
    isTyping = typing;
    fit();
  }

  editor.addEventListener("edit", () => setTyping(true));
  editor.area.addEventListener("blur", () => setTyping(false));
  // A copied break must not be what the key deletes.
  editor.area.addEventListener("keydown", ({ key }) => ["Backspace", "Delete"].includes(key) && setTyping(true));
  editor.area.addEventListener("compositionstart", () => setTyping(true));
  parts.unplace.onclick = () => placeFrame(drawn.id, []);
  new ResizeObserver(fit).observe(printed);
  return { draw };
}
