// The open book. Everything is drawn from the server's view, except words not yet saved.

import { cowriter } from "./cowriter.js";
import { call, fill, ignoreDoubleClicks, inTurn, keepFresh, make, newsOf, openBook, partsOf, unlessBusy } from "./dom.js";
import { Drafts } from "./drafts.js";
import { easel } from "./easel.js";
import { Editor } from "./editor.js";

const CONFLICT = "This page was also changed somewhere else. Both versions are kept: yours is on this new page.";

export function start(element, server, upload) {
  const parts = partsOf(element);
  const book = openBook();
  let page = location.hash.slice(1); // in the address, so that a reload stays on it
  let view = null;
  let base = ""; // the open page's text on the server
  let changes = 0; // a view asked for before the latest change is already stale
  let following = null; // the story being written, whose newest page is kept in sight
  let failing = false; // the server is away, or cannot save; each refresh tries again
  const queue = inTurn(complain);
  const news = newsOf(parts);

  const drafts = new Drafts(book, save, fail);
  const editor = new Editor(parts.text, parts.mirror, edited);
  const writing = cowriter({ parts, editor, act, hint });
  const painting = easel({ parts, act, upload });

  function edited() {
    changes++;
    drafts.keep(view.page.id, editor.runs, base);
    parts.saved.textContent = "Saving…";
    writing.dismiss();
    if (following) act("stop", { lane: "writing" }); // the writer takes over
    following = null;
  }

  async function save(id, draft, text) {
    const holder = await call(server, "save", { book, page: id, ...draft });
    changes++;
    if (holder !== id) news.tell(CONFLICT);
    if (id === view?.page.id && drafts.unsaved(id)) {
      base = text;
      view.page.id = holder;
      if (id === page) remember(holder);
      parts.saved.textContent = "Saved";
    }
    return holder;
  }

  /** Actions run in the order they were asked for, each after the words typed before it are saved. */
  function act(name, args = {}) {
    const on = page;
    return queue(async () => {
      await drafts.flush();
      const result = await call(server, name, { book, page: on, ...args });
      parts.problem.textContent = "";
      changes++;
      setTimeout(refresh);
      return result;
    });
  }

  /** For what nobody has asked for: it holds up no action, and its failure is no news. */
  function hint(name, args) {
    const on = view.page.id;
    drafts.flush().then(() => call(server, name, { book, page: on, ...args })).catch(() => {});
  }

  function complain(error) {
    parts.problem.textContent = error.message;
  }

  function fail(error) {
    failing = true;
    complain(error);
  }

  function remember(id) {
    page = id;
    history.replaceState(null, "", new URL(`#${id}`, location.href));
  }

  function turnTo(id) {
    if (!id) return;
    remember(id);
    changes++;
    writing.dismiss();
    return refresh();
  }

  function followStory({ jobs, pages }) {
    const story = jobs.find((job) => job.lane === "writing" && !job.subject && !job.finished);
    const isWatching = view?.page.id === view?.pages.at(-1).id && !element.querySelector(".field :focus");
    if ((story || following) && isWatching && pages.length > view?.pages.length) turnTo(pages.at(-1).id);
    following = story;
  }

  function draw(fresh) {
    news.report(fresh.jobs.filter((job) => job.lane !== "errands" && job.subject !== "cast"));
    remember(fresh.page.id);
    followStory(fresh);
    const turned = fresh.page.id !== view?.page.id;
    view = fresh;
    const draft = drafts.unsaved(view.page.id);
    if (!draft) base = view.page.runs.map((run) => run.text).join("");
    if (turned || (!draft && base !== editor.text)) writing.dismiss(); // they answer other words
    if (turned || !draft) editor.show(draft?.runs ?? view.page.runs, !turned);
    parts.text.disabled = false;
    parts.saved.textContent = draft ? "Saving…" : "Saved";
    parts.title.textContent = document.title = view.title || "Untitled";
    parts.undo.ariaDisabled = !view.can_undo;
    parts.redo.ariaDisabled = !view.can_redo;
    parts.starters.hidden = !view.starters;
    parts.starters.firstElementChild.textContent = view.starters;
    drawStrip(turned);
    writing.draw(view);
    painting.draw(view, turned);
  }

  function drawStrip(turned) {
    const tiles = view.pages.map((tile) => ({ ...tile, open: tile.id === view.page.id }));
    fill(parts.strip, tiles, ({ id, words, thumbnail, open }, index) =>
      make(
        "button",
        { onclick: () => turnTo(id), "aria-current": open ? "page" : null, "aria-label": `Page ${index + 1}` },
        thumbnail ? make("img", { src: thumbnail, alt: "", loading: "lazy" }) : make("small", {}, words),
        make("b", {}, `${index + 1}`),
      ),
    );
    if (turned) parts.strip.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const refresh = keepFresh(async () => {
    try {
      if (!view || failing) await drafts.flush();
      const asked = changes;
      const fresh = await call(server, "view", { book, page });
      if (failing) parts.problem.textContent = "";
      failing = false;
      if (asked !== changes) return true;
      draw(fresh);
      return fresh.jobs.some((job) => !job.finished);
    } catch (error) {
      if (!view) parts.title.textContent = "This book has not opened";
      fail(error);
      return false;
    }
  });

  parts.text.onblur = () => drafts.flush().catch(fail);
  parts.add.onclick = async () => {
    await turnTo(await act("add_page"));
    parts.text.focus();
  };
  [parts.split, parts.merge, parts.delete].forEach(ignoreDoubleClicks);
  parts.split.onclick = unlessBusy(async () => turnTo(await act("split_page", { before: editor.around.before })));
  parts.merge.onclick = unlessBusy(() => act("merge_pages"));
  parts.undo.onclick = async () => turnTo(await act("undo"));
  parts.redo.onclick = async () => turnTo(await act("redo"));
  parts.read.onclick = () => drafts.flush().then(() => location.assign(`/read${location.search}`), fail);
  element.addEventListener("keydown", (event) => {
    // In a text field the browser's own undo, which is finer, has these keys.
    if (event.code !== "KeyZ" || !(event.ctrlKey || event.metaKey) || event.target.matches("input, textarea")) return;
    event.preventDefault();
    (event.shiftKey ? parts.redo : parts.undo).click();
  });
  parts.earlier.onclick = () => act("move_page", { places: -1 });
  parts.later.onclick = () => act("move_page", { places: 1 });
  parts.delete.onclick = unlessBusy(async () => {
    const index = view.pages.findIndex(({ id }) => id === page);
    const neighbour = view.pages[index - 1] ?? view.pages[index + 1];
    await act("delete_page");
    await turnTo(neighbour?.id);
  });
}
