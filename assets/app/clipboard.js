// Letters on their way through the clipboard, or a drag. No markup from there enters the page.

import { make } from "./dom.js";
import { isVisible, lettersOf, marksWhere, runsOf, sharedEmphasis, textOf } from "./marks.js";

const OWN_TYPE = "application/x-fairycraft-runs";
const DECLARED = {
  italic: (node) => (node.style?.fontStyle ? node.style.fontStyle !== "normal" : node.matches("i, em") || null),
  bold: (node) => (node.style?.fontWeight ? /bold|[6-9]00/.test(node.style.fontWeight) : node.matches("b, strong") || null),
};

export function writeLetters(transfer, letters) {
  const styled = ({ text, italic, bold }) =>
    make("span", { style: `white-space:pre-wrap;${italic ? "font-style:italic;" : ""}${bold ? "font-weight:700" : ""}` }, text).outerHTML;
  transfer.setData("text/plain", textOf(letters));
  transfer.setData("text/html", runsOf(letters).map(styled).join(""));
  transfer.setData(OWN_TYPE, JSON.stringify(runsOf(letters)));
}

/** Words from another program keep their italics and bold, and take `emphasis` too. */
export function readLetters(transfer, emphasis) {
  if (transfer.types.includes(OWN_TYPE)) return lettersOf(JSON.parse(transfer.getData(OWN_TYPE)));
  const text = transfer.getData("text/plain").toWellFormed().replace(/\r\n?/g, "\n");
  const letters = lettersOf([{ text, ...emphasis }]);
  const styled = lettersIn(transfer.getData("text/html")).filter(isVisible);
  let next = 0;
  for (const one of letters) {
    if (!isVisible(one)) Object.assign(one, sharedEmphasis([styled[next - 1], styled[next]]));
    else if (one.letter === styled[next]?.letter) Object.assign(one, styled[next++]); // a list's bullet is not in the HTML
  }
  return letters;
}

function lettersIn(html) {
  const within = (node, marks) => {
    if (node.nodeType === Node.TEXT_NODE) return lettersOf([{ text: node.data, ...marks }]);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("style, script")) return [];
    const own = marksWhere(Object.keys(DECLARED), (name) => DECLARED[name](node) ?? marks[name]);
    return [...node.childNodes].flatMap((child) => within(child, own));
  };
  return within(new DOMParser().parseFromString(html, "text/html").body, {});
}
