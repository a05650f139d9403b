import { call, fill, ignoreDoubleClicks, make, partsOf, unlessBusy } from "./dom.js";
import { forgetDrafts } from "./drafts.js";
import { newsOf } from "./news.js";

export function start(element, server) {
  const parts = partsOf(element);
  const closer = (node) => make("button", { onclick: () => node.replaceChildren() }, "OK");
  const { complain, clear, tell } = newsOf(parts);
  const act = (name, args) => {
    clear();
    return call(server, name, args).then((result) => refresh().then(() => result));
  };

  const buttonsFor = (title) => (label, action, look = "quiet") =>
    make("button", { class: look, onclick: unlessBusy(() => action().catch(complain)), "aria-label": `${label} ${title}` }, label);

  async function throwAway(book, title) {
    const entry = await act("delete", { book });
    const undo = make("button", { onclick: unlessBusy(() => leaveBin("restore", entry).catch(complain)) }, "Undo");
    parts.deleted.replaceChildren(make("p", {}, make("span", {}, `“${title}” is in the bin, below your books.`), undo, closer(parts.deleted)));
  }

  function leaveBin(how, entry) {
    parts.deleted.replaceChildren();
    return act(how, { entry });
  }

  function drawBinned({ entry, book, title, note }) {
    const button = buttonsFor(title);
    const erase = async () => {
      const question = `Erase “${title}” for good, with its words, pictures and photos? Any other files that you put in its folder are kept.`;
      if (!confirm(question)) return;
      await leaveBin("erase", entry);
      forgetDrafts(book);
    };
    return make(
      "li",
      { class: "row" },
      make("div", {}, make("strong", {}, title), make("small", {}, note)),
      entry && button("Restore", () => leaveBin("restore", entry), null),
      entry && button("Erase", erase, null),
    );
  }

  async function recover(book) {
    const damaged = await act("recover", { book });
    tell(`The last good version is back.${damaged ? ` The damaged file is kept in the book's folder, as ${damaged}.` : ""}`);
  }

  function drawBook({ book, address, title, note, cover, trouble, recoverable }) {
    const button = buttonsFor(title);
    const rename = async () => {
      const renamed = prompt("The book's title", title);
      if (renamed !== null) await act("rename", { book, title: renamed });
    };
    const remove = button("Delete", () => throwAway(book, title));
    if (trouble) {
      return make(
        "div",
        { class: "book" },
        make("strong", {}, title),
        make("p", { class: "problem" }, trouble),
        make("div", { class: "row" }, recoverable && button("Recover", () => recover(book), "primary"), remove),
      );
    }
    return make(
      "div",
      { class: "book" },
      make(
        "a",
        { href: address },
        cover ? make("img", { src: cover, alt: "", loading: "lazy" }) : make("div", { class: "blank" }),
        make("strong", {}, title),
        make("small", {}, note),
      ),
      make("div", { class: "row" }, button("Rename", rename), button("Copy", () => act("duplicate", { book })), remove),
    );
  }

  async function refresh() {
    const { books, bin } = await call(server, "list_books");
    parts.empty.hidden = books.length > 0;
    fill(parts.books, books, drawBook);
    parts.bin.hidden = bin.length === 0;
    fill(parts.binned, bin, drawBinned);
  }

  ignoreDoubleClicks(element);
  refresh().catch(complain);
}
