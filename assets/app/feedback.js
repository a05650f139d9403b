// Notes on the writer's own words, the book's pacing, and the open page's scansion.

import { fill, make, onShown, partsOf } from "./dom.js";

const PAUSE_MS = 500;
const MOST_BARS = 48; // a longer book shows the stretch that holds the open page
const MOST_LINKS = 12;
const LONGEST_QUOTE = 90;
const REWRITES = { hard_word: ["simpler", "Find a simpler word"], long_sentence: ["simpler", "Make it simpler"] };

const counted = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

/** `ask` calls the server without holding up the writer's actions. */
export function feedback({ parts, editor, act, ask, turnTo }) {
  const part = (tag, name, attributes, ...children) => make(tag, { "data-part": name, ...attributes }, ...children);
  const card = make(
    "section",
    { class: "card feedback", "aria-label": "Feedback" },
    make("h2", { tabindex: -1 }, "Feedback"),
    part("small", "count"),
    part("div", "chart", { class: "pacing", role: "img" }),
    part("ul", "notes", { class: "notes" }),
    part("div", "elsewhere", { class: "row elsewhere" }),
    part("details", "verse", { open: "", hidden: "" }, make("summary", {}, "Syllables and stresses"), part("div", "lines", { class: "scansion" })),
    part("button", "restore", { class: "quiet", hidden: "" }),
  );
  const own = partsOf(card);
  parts.margin.append(card);
  let seen = null; // what the desk showed when the notes were last asked for
  let page = null;
  let [pause, asked] = [null, 0];

  async function load() {
    const turn = ++asked;
    const review = await ask("review_words").catch(() => null); // the desk itself tells of failures
    if (turn !== asked) return;
    if (review) show(review);
    else seen = null;
  }

  async function change(action, args) {
    card.querySelector("h2").focus({ preventScroll: true }); // the button is about to go
    await act(action, args);
    await load();
  }

  function drawNote({ kind, text, note, start, choices, key }) {
    const withWords = (action) => () => editor.find(text, start) && action?.();
    const [manner, label] = REWRITES[kind] ?? [];
    const quote = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).replace(/\s+\S*$/, "")}…` : text;
    return make(
      "li",
      {},
      !kind.endsWith("_length") && make("button", { class: "quote", dir: "auto", title: "Select these words", onclick: withWords() }, quote),
      make("p", {}, note),
      make(
        "div",
        { class: "row" },
        ...choices.map((choice) => make("button", { onclick: withWords(() => editor.type(choice)) }, choice)),
        manner && make("button", { onclick: withWords(() => parts.rewrites.querySelector(`[value=${manner}]`).click()) }, label),
        make("button", { class: "quiet", onclick: () => change("dismiss_note", { key }) }, "Dismiss"),
      ),
    );
  }

  function drawPacing({ pacing: { words, usual_page: usual, usual_book: usualInAll }, page: open, ids, age }) {
    const total = words.reduce((sum, count) => sum + count, 0);
    own.count.textContent = `${counted(words[open - 1], "word")} on this page and ${total.toLocaleString("en")} in all. Usual for age ${age}: about ${usual} and ${usualInAll.toLocaleString("en")}.`;
    const first = open - 1 - ((open - 1) % MOST_BARS);
    const shown = words.slice(first, first + MOST_BARS);
    const top = Math.max(usual * 1.5, ...shown);
    own.chart.style.setProperty("--usual", usual / top);
    own.chart.ariaLabel = `Words on each page from page ${first + 1}: ${shown.join(", ")}`;
    const bars = shown.map((count, n) => ({ count, number: first + n + 1, id: ids[first + n], share: count / top, isOpen: first + n + 1 === open }));
    fill(own.chart, bars, ({ count, number, id, share, isOpen }) =>
      make("span", { class: isOpen ? "open" : null, style: `--share: ${share}`, title: `Page ${number}: ${counted(count, "word")}`, onclick: () => turnTo(id) }),
    );
  }

  function drawLine({ words, beats }) {
    const marks = (each) => make("span", { class: "marks", "aria-hidden": true }, ...each.map((isBeat) => make("i", { class: isBeat ? "beat" : null })));
    const all = beats.flat();
    return make(
      "p",
      {},
      ...words.map((word, n) => make("span", { class: "word" }, marks(beats[n]), `${word} `)),
      make("small", {}, `${counted(all.length, "syllable")}, ${counted(all.filter(Boolean).length, "beat")}`),
    );
  }

  function show(review) {
    const { notes, ids, dismissed, lines } = review;
    drawPacing(review);
    fill(own.notes, notes.filter((note) => [null, review.page].includes(note.page)), drawNote);
    const others = [...new Set(notes.map((note) => note.page))].filter((number) => number && number !== review.page);
    const links = [...others.filter((number) => number > review.page), ...others.filter((number) => number < review.page)].slice(0, MOST_LINKS).sort((a, b) => a - b);
    const lead = links.length ? (links.length < others.length ? "Next notes, on page" : "Notes on page") : notes.length ? "" : "No notes.";
    fill(own.elsewhere, lead ? [lead, ...links.map((number) => [number, ids[number - 1]])] : [], (item, n) =>
      n ? make("button", { onclick: () => turnTo(item[1]), "aria-label": `Notes on page ${item[0]}` }, `${item[0]}`) : make("small", {}, item),
    );
    own.verse.hidden = !lines.length;
    fill(own.lines, lines, drawLine);
    own.restore.hidden = !dismissed;
    own.restore.textContent = `Bring back ${counted(dismissed, "dismissed note")}`;
  }

  function draw(view) {
    const now = JSON.stringify([view.page.id, view.page.runs, view.pages, view.cast, view.language]);
    if (now === seen) return;
    const turned = view.page.id !== page;
    [seen, page] = [now, view.page.id];
    asked++;
    if (turned) fill(own.notes, [], drawNote); // their buttons would act on another page's words
    clearTimeout(pause);
    pause = setTimeout(load, turned ? 0 : PAUSE_MS);
  }

  own.restore.onclick = () => change("restore_notes");
  onShown(card, () => seen && load()); // the age may have changed in another tab

  return { draw };
}
