// Shows what was understood of a manuscript, and takes the writer's corrections.

import { call, ignoreDoubleClicks, inTurn, make, partsOf, unlessBusy } from "./dom.js";

const DETAILS = {
  title: "Title",
  subtitle: "Subtitle",
  author: "Author",
  language: "Language",
  second_language: "Second language",
  dedication: "Dedication",
  blurb: "Back cover",
  about_author: "About the author",
  isbn: "ISBN",
  copyright: "Copyright notice",
  credits: "Credits",
};
const ALWAYS_SHOWN = ["title", "author", "language"];
const SEVERAL_LINES = ["dedication", "blurb", "about_author", "credits"];
const DOUBTS = {
  title: "The first line is the title",
  unwrap: "Join lines that were broken at a margin",
  brackets: "Words in [square brackets] are art notes",
  numbers: "The numbers before paragraphs are page numbers",
  translation: "The second language is a translation",
};

export function start(element, server) {
  const parts = partsOf(element);
  let problems = 0;
  const next = inTurn((error) => {
    problems += 1;
    parts.problem.textContent = error.message;
  });
  let key, answers, details, corrections, shown;

  function open() {
    key = location.hash.match(/^#check-(\w+)$/)?.[1];
    if (!key) return;
    [answers, details, corrections, shown] = [{}, {}, {}, null];
    parts.which.hidden = parts.understood.hidden = parts.make.hidden = true;
    parts.dialog.showModal();
    read({});
  }

  const hasCorrectedPages = () => Object.keys(corrections).length > 0;

  /** Read it again with other answers. If that fails, or the writer thinks better of it, the old ones stand. */
  function read(changes) {
    if (hasCorrectedPages() && !confirm("This makes the pages afresh, without your changes to them. Go on?")) return drawAnswers();
    next(async () => {
      parts.understood.ariaBusy = true;
      try {
        const found = await call(server, "understand", { key, answers: { ...answers, ...changes } });
        [answers, corrections] = [{ ...answers, ...changes }, {}];
        parts.problem.textContent = "";
        if (found.file) askWhich(found.file);
        else draw(found);
      } finally {
        parts.understood.ariaBusy = false;
        if (shown) drawAnswers();
      }
    });
  }

  function askWhich(file) {
    const button = (source, label) => make("button", { onclick: () => read({ source }) }, label);
    parts.question.textContent = `You chose ${file} and also pasted a story. Which should the book be made from?`;
    parts.sources.replaceChildren(button("file", "The file"), button("pasted", "The pasted story"), button("both", "Both, the file first"));
    parts.which.hidden = false;
  }

  function draw(found) {
    shown = found;
    parts.which.hidden = true;
    parts.understood.hidden = parts.make.hidden = false;
    const values = { ...found.details, ...details };
    const isUsed = (name) => values[name] || ALWAYS_SHOWN.includes(name);
    const fields = (wanted) => Object.keys(DETAILS).filter(wanted).map((name) => drawDetail(name, values[name]));
    parts.details.replaceChildren(...fields(isUsed));
    parts.unused.replaceChildren(...fields((name) => !isUsed(name)));
    parts.pages.replaceChildren(...found.pages.map(drawPage));
    const { note, pictures } = found.cover;
    parts.cover.textContent = [pictures && "The cover has your picture.", note && `Art note for the cover: ${note}`].filter(Boolean).join(" ");
    const more = found.count.value - found.pages.length;
    parts.rest.textContent = more ? `${more} more pages follow.` : "";
    const kinds = Object.entries(found.left_out).flatMap(([kind, texts]) => [make("h4", {}, kind), make("p", { dir: "auto", tabindex: 0 }, texts.join("\n"))]);
    parts.leftOut.replaceChildren(...(kinds.length ? [make("h3", {}, "Left out of the book"), ...kinds] : []));
    parts.doubts.replaceChildren(
      ...Object.keys(found.doubts).map((name) => tick(DOUBTS[name], name, (on) => read({ choices: { ...found.choices, [name]: on }, pages: null }))),
    );
  }

  function drawAnswers() {
    const { min, max } = shown.count;
    Object.assign(parts.age, shown.age);
    Object.assign(parts.count, shown.count, { disabled: min === max });
    parts.range.textContent = `${min === max ? "Your own page breaks set the number" : `From ${min} to ${max} pages`}. A spread counts as one; the title and copyright pages are added.`;
    for (const box of parts.doubts.querySelectorAll("input")) box.checked = shown.doubts[box.name];
  }

  function tick(label, name, change, checked = false) {
    const box = make("input", { type: "checkbox", name, checked: checked ? "" : null, onchange: () => change(box.checked) });
    return make("label", { class: "tick" }, box, label);
  }

  function drawDetail(name, value) {
    const input = name.endsWith("language") ? languages(name, value) : make(SEVERAL_LINES.includes(name) ? "textarea" : "input", { dir: "auto" });
    input.value = value;
    input.oninput = () => (details[name] = input.value);
    return make("label", { class: "field" }, DETAILS[name], input);
  }

  function languages(name, chosen) {
    const names = new Intl.DisplayNames("en", { type: "language" });
    const options = [...new Set([...shown.languages, chosen])].filter(Boolean).map((tag) => make("option", { value: tag }, names.of(tag)));
    options.sort((one, other) => one.text.localeCompare(other.text));
    return make("select", {}, make("option", { value: "" }, name === "language" ? "Too few words to tell" : "None"), ...options);
  }

  function drawPage({ text, runs, art_note, translation, spread, pictures }, index) {
    const [number, page] = [index + 1, { text, art_note, translation, spread }];
    const correct = (name, value) => (corrections[number] = Object.assign(page, { [name]: value }));
    const field = (name, label, placeholder) => {
      const area = make("textarea", { dir: "auto", rows: 2, placeholder, "aria-label": `${label} of page ${number}`, oninput: () => correct(name, area.value) }, page[name]);
      return make("label", { class: `field ${name}` }, label, area);
    };
    const own = pictures > 1 ? `With the first of your ${pictures} pictures; the others are alternatives` : "With your picture";
    return make(
      "li",
      {},
      make("div", { class: "row" }, make("h3", {}, `Page ${number}`), pictures && make("small", {}, own), tick("Spread", "spread", (on) => correct("spread", on), spread)),
      make(
        "div",
        { class: "fields" },
        field("text", "Words", "No words"),
        field("art_note", "Art note", "Never printed"),
        shown.details.second_language && field("translation", "Translation"),
      ),
      drawEmphasis(runs),
    );
  }

  /** A text area cannot show it. */
  function drawEmphasis(runs) {
    const looks = (run) => ["italic", "bold", "big"].filter((look) => run[look]).join(" ");
    const marked = runs.filter(looks).map((run) => make("span", { class: looks(run), dir: "auto" }, run.text));
    return marked.length > 0 && make("small", { class: "emphasis" }, "Emphasis kept:", ...marked);
  }

  function leave() {
    history.replaceState(null, "", location.pathname);
    parts.problem.textContent = "";
  }

  const hasChanges = () => hasCorrectedPages() || Object.keys(details).length > 0;
  const mayClose = () => !hasChanges() || confirm("Leave without making the book? Your changes here are not kept.");
  parts.age.onchange = () => (parts.age.checkValidity() ? read({ age: parts.age.valueAsNumber, pages: null }) : drawAnswers());
  parts.count.onchange = () => (Number.isInteger(parts.count.valueAsNumber) ? read({ pages: parts.count.valueAsNumber }) : drawAnswers());
  parts.cancel.onclick = () => mayClose() && parts.dialog.close();
  parts.dialog.oncancel = (event) => mayClose() || event.preventDefault();
  parts.dialog.onclose = () => {
    leave();
    call(server, "forget", { key }).catch(() => {});
  };
  parts.make.onclick = unlessBusy(() => {
    const known = problems;
    return next(async () => {
      if (problems > known) return; // what was typed just before the click has been refused
      const address = await call(server, "make", { key, answers, details, pages: corrections });
      leave();
      location.assign(address);
    });
  });
  ignoreDoubleClicks(element);
  addEventListener("hashchange", open);
  addEventListener("beforeunload", (event) => parts.dialog.open && location.hash && hasChanges() && event.preventDefault());
  open();
}
