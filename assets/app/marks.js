// A page's text as letters, each with its marks: whether the machine wrote it, and its emphasis.
// Letters are code points, so that no edit can split an emoji in two.

export const EMPHASES = ["italic", "bold", "big"];
export const MARKS = ["machine", ...EMPHASES];

/** Those of `names` for which `isSet` holds, as marks. */
export const marksWhere = (names, isSet) => Object.fromEntries(names.filter(isSet).map((name) => [name, true]));

export const lettersOf = (runs) => runs.flatMap(({ text, ...marks }) => [...text].map((letter) => ({ ...marks, letter })));

export const textOf = (letters) => letters.map(({ letter }) => letter).join("");

export const isVisible = ({ letter }) => letter.trim() !== "";

export function runsOf(letters) {
  const runs = [];
  for (const one of letters) {
    if (runs.length && MARKS.every((mark) => !runs.at(-1)[mark] === !one[mark])) runs.at(-1).text += one.letter;
    else runs.push({ text: one.letter, ...marksWhere(MARKS, (mark) => one[mark]) });
  }
  return runs;
}

/** The emphasis that every one of `letters` has. */
export const sharedEmphasis = (letters) => marksWhere(EMPHASES, (name) => letters.length && letters.every((one) => one?.[name]));

/** The emphasis of what is typed over `from` to `to`. */
export function emphasisAt(letters, from, to) {
  const [before, next] = [letters[from - 1], letters[from]];
  const startsLine = !before || before.letter === "\n";
  const like = from < to || (startsLine && next && next.letter !== "\n") ? next : before;
  return marksWhere(EMPHASES, (name) => like?.[name]);
}

/** The machine's `text` in place of `from` to `to`. Emphasised words that come back are emphasised again. */
export function machineLetters(text, letters, from, to) {
  const old = letters.slice(from, to);
  const shared = sharedEmphasis(old.length ? old.filter(isVisible) : [letters[from - 1], letters[to]]);
  const fresh = lettersOf([{ text, machine: true, ...shared }]);
  const [oldWords, newWords] = [wordsIn(textOf(old)), wordsIn(text)];
  for (const [before, after] of commonWords(oldWords, newWords)) {
    const emphasis = sharedEmphasis(old.slice(before.from, before.to));
    fresh.slice(after.from, after.to).forEach((one) => Object.assign(one, emphasis));
  }
  return fresh;
}

function wordsIn(text) {
  let to = 0;
  return [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)].map(({ segment }) => (
    { word: segment.toLowerCase(), from: to, to: (to += [...segment].length) }
  ));
}

/** Pairs of the same word or sign, those in the longest matching phrases first. A space alone is no match. */
function commonWords(first, second) {
  const reach = (a, b, way) => (first[a] && first[a].word === second[b]?.word ? 1 + reach(a + way, b + way, way) : 0);
  const pairs = first.flatMap((before, a) => second.flatMap((after, b) => {
    const [back, on] = before.word === after.word ? [reach(a, b, -1), reach(a, b, 1)] : [0, 0];
    return Math.min(back, on) > (before.word.trim() ? 0 : 1) ? [{ before, after, length: back + on }] : [];
  }));
  const taken = new Set();
  return pairs
    .sort((one, other) => other.length - one.length)
    .filter(({ before, after }) => !taken.has(before) && !taken.has(after) && taken.add(before).add(after))
    .map(({ before, after }) => [before, after]);
}

/** The one edit that turns `letters` into `text`. An edit ends at the caret, which settles ties. */
export function findEdit(letters, text, caret) {
  const now = [...text];
  let tail = 0;
  while (tail < Math.min(now.length - caret, letters.length) && now.at(-1 - tail) === letters.at(-1 - tail).letter) tail++;
  let head = 0;
  while (head < Math.min(now.length, letters.length) - tail && now[head] === letters[head].letter) head++;
  return { from: head, to: letters.length - tail, inserted: now.slice(head, now.length - tail).join("") };
}
