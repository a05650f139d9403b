// The Undo and Redo buttons of a tab or dialog, and their keys.

const TEXT_FIELD = "input:not([type=radio], [type=checkbox], [type=range]), textarea, [contenteditable]";

/** `travel(direction, event)` takes a step. Gives a function that shows whether there is any to take. */
export function undoButtons(element, { undo, redo }, travel) {
  undo.onclick = (event) => travel("undo", event);
  redo.onclick = (event) => travel("redo", event);
  element.addEventListener("keydown", (event) => {
    // In a text field its own undo, which is finer, has these keys.
    if (event.code !== "KeyZ" || !(event.ctrlKey || event.metaKey) || event.target.matches(TEXT_FIELD)) return;
    event.preventDefault();
    (event.shiftKey ? redo : undo).click();
  });
  return ({ can_undo: canUndo, can_redo: canRedo }) => {
    undo.ariaDisabled = !canUndo;
    redo.ariaDisabled = !canRedo;
  };
}
