// A page's text as letters, each of which knows whether the machine wrote it.
// Letters are code points, so that no edit can split an emoji in two.

export const lettersOf = (runs) => runs.flatMap(({ text, ...marks }) => [...text].map((letter) => ({ letter, ...marks })));

export const textOf = (letters) => letters.map(({ letter }) => letter).join("");

export function runsOf(letters) {
  const runs = [];
  for (const { letter, ...marks } of letters) {
    if (runs.length && ["machine", "italic", "bold", "big"].every((mark) => !runs.at(-1)[mark] === !marks[mark])) runs.at(-1).text += letter;
    else runs.push({ text: letter, ...marks });
  }
  return runs;
}

/** The one edit that turns `letters` into `text`. An edit ends at the caret, which settles ties. */
export function findEdit(letters, text, caret) {
  const now = [...text];
  const afterCaret = [...text.slice(caret)].length;
  let tail = 0;
  while (tail < Math.min(afterCaret, letters.length) && now.at(-1 - tail) === letters.at(-1 - tail).letter) tail++;
  let head = 0;
  while (head < Math.min(now.length, letters.length) - tail && now[head] === letters[head].letter) head++;
  return { from: head, to: letters.length - tail, inserted: now.slice(head, now.length - tail).join("") };
}
