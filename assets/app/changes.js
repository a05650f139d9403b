// Proposed changes, each as a menu in the midst of its text. fairycraft/ui/replacing_actions.py gives the view.

import { make } from "./dom.js";

/** `choose(id, choice)` hears each correction. The menu that had the focus keeps it. */
export function showChanges(node, { texts, is_cut_short: isCutShort }, choose) {
  function menu({ id, old, options, choice, doubtful }) {
    const select = make(
      "select",
      { "data-change": id, "aria-label": `${old}${doubtful ? ", a guess" : ""}`, onchange: () => choose(id, select.selectedIndex ? select.selectedIndex - 1 : null) },
      make("option", {}, `${old} (stays)`),
      ...options.map((option) => make("option", {}, `${old} → ${option || "nothing"}`)),
    );
    select.selectedIndex = (choice ?? -1) + 1;
    select.classList.toggle("changed", choice !== null);
    select.classList.toggle("guess", doubtful);
    return select;
  }
  const paragraph = ({ label, pieces }) => make("p", { dir: "auto" }, make("small", {}, label), ...pieces.map((piece) => (piece.id ? menu(piece) : piece)));

  const [focused, wasOpen] = [document.activeElement.dataset.change, node.querySelector("details")?.open];
  const asides = texts.filter(({ aside }) => aside).map(paragraph);
  const parts = [
    ...texts.filter(({ aside }) => !aside).map(paragraph),
    asides.length > 0 && make("details", { open: wasOpen ? "" : null }, make("summary", {}, "In the cast, the plans and the alt text"), ...asides),
    isCutShort && make("p", {}, "The rest are too many to show."),
  ];
  node.replaceChildren(...parts.filter(Boolean));
  [...node.querySelectorAll("select")].find((select) => select.dataset.change === focused)?.focus({ preventScroll: true });
}

/** Gives a function that runs `ask`, and hands the answer to `draw` unless a newer one has been asked for. */
export function newest(ask, draw, fail) {
  let turn = 0;
  return () => {
    const own = ++turn;
    return ask().then((answer) => own === turn && draw(answer), (error) => own === turn && fail(error));
  };
}
