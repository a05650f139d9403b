// The editor's DOM: an element for each typed line. Offsets count letters, with one for each line's end.

import { make } from "./dom.js";
import { EMPHASES, isVisible, runsOf } from "./marks.js";

const lengthOf = (text) => [...text].length;
const textNodesIn = (node) => (node.nodeType === Node.TEXT_NODE ? [node] : [...node.childNodes].flatMap(textNodesIn));

export const shownText = (area) => [...area.childNodes].map((line) => line.textContent).join("\n");

/** A line that is already right is left alone, so that the browser's spelling and keyboard keep their state. */
export function drawLines(area, letters) {
  const lines = [[]];
  for (const one of letters) one.letter === "\n" ? lines.push([]) : lines.at(-1).push(one);
  for (const [n, node] of [...area.childNodes].entries()) if (n >= lines.length || node.nodeName !== "DIV") node.remove();
  lines.forEach((own, n) => {
    const line = area.children[n] ?? area.appendChild(make("div", { dir: "auto" }));
    const wanted = make("div", {}, ...spansOf(own));
    if (line.innerHTML !== wanted.innerHTML) line.replaceChildren(...wanted.childNodes);
    if (line.classList.toggle("blank", !own.some(isVisible))) line.removeAttribute("style");
  });
  area.classList.toggle("is-empty", letters.length === 0);
}

function spansOf(letters) {
  if (letters.length === 0) return [make("br")];
  const indent = Math.max(0, letters.findIndex(isVisible));
  const span = (run) => make(run.machine ? "mark" : "span", { class: EMPHASES.filter((name) => run[name]).join(" ") || null }, run.text);
  const spaces = runsOf(letters.slice(0, indent)).map(({ text }) => make("span", { class: "indent" }, text));
  return [...spaces, ...runsOf(letters.slice(indent)).map(span)];
}

/** Show `line` in rows that hold `counts` letters and digits, and one for the rest. Its text is unchanged. */
export function breakLine(line, counts) {
  const old = [...line.querySelectorAll(".row-end")];
  if (old.map((end) => end.dataset.count).join() === counts.join()) return;
  for (const end of old) end.remove();
  line.normalize();
  let [total, range] = [0, new Range()];
  for (const count of counts) {
    total += count;
    // Marks and closing signs stay with their word, and opening signs go with the next.
    const row = new RegExp(`^(?:[^\\p{L}\\p{N}]*[\\p{L}\\p{N}]){${total}}(?:[^\\p{L}\\p{N}]*\\s|[^\\p{L}\\p{N}\\p{Ps}\\p{Pi}]*)`, "u");
    range.setStart(...pointAt({ childNodes: [line] }, lengthOf(row.exec(line.textContent)[0])));
    range.collapse(true);
    range.insertNode(make("span", { class: "row-end", "data-count": count }));
  }
}

export function offsetOf(area, node, offset) {
  const lines = [...area.childNodes];
  const before = (count) => lines.slice(0, count).reduce((sum, line) => sum + lengthOf(line.textContent) + 1, 0);
  if (node === area) return Math.max(0, Math.min(before(offset), before(lines.length) - 1));
  const index = lines.findIndex((line) => line.contains(node));
  const range = new Range();
  range.setStart(lines[index], 0);
  range.setEnd(node, offset);
  return before(index) + lengthOf(range.toString());
}

/** The node, and the offset in it, that is `offset` letters into the text. */
export function pointAt(area, offset) {
  for (const line of area.childNodes) {
    for (const node of textNodesIn(line)) {
      const letters = [...node.data];
      if (offset <= letters.length) return [node, letters.slice(0, offset).join("").length];
      offset -= letters.length;
    }
    if (offset-- === 0) return [line, 0];
  }
  return [area, area.childNodes.length];
}

/** A DOM range as offsets, or null if it is not wholly in `area`. */
export function rangeIn(area, range) {
  if (!range || !area.contains(range.startContainer) || !area.contains(range.endContainer)) return null;
  return { from: offsetOf(area, range.startContainer, range.startOffset), to: offsetOf(area, range.endContainer, range.endOffset) };
}
