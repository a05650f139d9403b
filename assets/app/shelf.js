import { call, fill, make, newsOf, partsOf } from "./dom.js";

export function start(element, server) {
  const parts = partsOf(element);
  const complain = (error) => void (parts.problem.textContent = error.message);
  const { tell } = newsOf(parts);
  const act = (name, args) => {
    parts.problem.textContent = "";
    return call(server, name, args).then((result) => refresh().then(() => result));
  };

  async function recover(book) {
    const damaged = await act("recover", { book });
    tell(`The last good version is back.${damaged ? ` The damaged file is kept in the book's folder, as ${damaged}.` : ""}`);
  }

  function drawBook({ book, address, title, note, cover, trouble, recoverable }) {
    const button = (label, action, look = "quiet") =>
      make("button", { class: look, onclick: () => action().catch(complain), "aria-label": `${label} ${title}` }, label);
    const rename = async () => {
      const renamed = prompt("The book's title", title);
      if (renamed !== null) await act("rename", { book, title: renamed });
    };
    const remove = button("Delete", () => act("delete", { book }));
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
    const { books, deleted } = await call(server, "list_books");
    parts.empty.hidden = books.length > 0;
    fill(parts.books, books, drawBook);
    fill(parts.deleted, deleted, ({ book, title }) =>
      make("p", {}, `“${title}” will be erased when FairyCraft closes.`, make("button", { onclick: () => act("restore", { book }).catch(complain) }, "Undo")),
    );
  }

  refresh().catch(complain);
}
