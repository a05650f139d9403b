// The open book. Everything is drawn from the server's view, except words not yet saved.

import { cowriter } from "./cowriter.js";
import { call, fill, ignoreDoubleClicks, inTurn, isShown, keepFresh, make, onShown, openBook, partsOf, reveal, unlessBusy } from "./dom.js";
import { drafts } from "./drafts.js";
import { picturePanel } from "./picture.js";
import { Editor } from "./editor.js";
import { feedback } from "./feedback.js";
import { freshView, showSaving } from "./fields.js";
import { narrationPanel } from "./narration.js";
import { newsOf } from "./news.js";
import { emphasisButtons, pageSettings } from "./page-settings.js";
import { openReplacing } from "./replacing.js";
import { spread } from "./spread.js";
import { undoButtons } from "./undo.js";

const CONFLICT = "This page was also changed somewhere else. Both versions are kept: yours is on this new page.";

export function start(element, server, upload) {
  const parts = partsOf(element);
  const book = openBook();
  let page = location.hash.slice(1); // in the address, so that a reload stays on it
  let view = null;
  let base = ""; // the open page's text on the server
  let following = false; // a story is being written, and its newest page is kept in sight
  let tookOver = false; // the writer has typed since asking for it
  const news = newsOf(parts);
  const queue = inTurn(news.complain);

  const editor = new Editor(parts.text);
  const writing = cowriter({ parts, editor, act, hint, writeStory });
  const painting = picturePanel({ parts, act, upload, news });
  const notes = feedback({ parts, editor, act, turnTo, ask: (name) => call(server, name, { book, page: view.page.id }) });
  const narration = narrationPanel({ parts, act, upload, news });
  const panels = [spread({ parts, editor, turnTo }), pageSettings(parts), writing, painting, notes, narration]; // a new one goes in `parts.margin`
  const showSteps = undoButtons(element, parts, travel);
  drafts.connect({ saveText, saveField: ({ field, value, bases }) => call(server, "save_field", { book, ...field, value, bases }) });

  function edited() {
    drafts.keepText(view.page.id, editor.runs, base);
    writing.dismiss();
    if (!following) return;
    act("stop", { lane: "writing" });
    [following, tookOver] = [false, true];
  }

  /** The text has the focus meanwhile, so that typing takes over. */
  function writeStory(length) {
    [following, tookOver] = [true, false];
    act("write_story", { length });
    editor.focusEnd();
  }

  async function saveText(id, draft, text) {
    const holder = await call(server, "save", { book, page: id, ...draft });
    if (holder !== id) news.tell(CONFLICT);
    if (id === view?.page.id && drafts.unsaved(id)) {
      base = text;
      view.page.id = holder;
      if (id === page) remember(holder);
    }
    return holder;
  }

  /** Actions run in the order they were asked for, each after the words typed before it are saved. */
  function act(name, args = {}) {
    const on = page;
    drafts.changes++;
    return queue(async () => {
      await drafts.flush();
      const result = await call(server, name, { book, page: on, ...args });
      news.clear();
      drafts.changes++;
      setTimeout(refresh);
      return result;
    });
  }

  /** For what nobody has asked for: it holds up no action, and its failure is no news. */
  function hint(name, args) {
    const on = view.page.id;
    drafts.flush().then(() => call(server, name, { book, page: on, ...args })).catch(() => {});
  }

  function remember(id) {
    page = id;
    history.replaceState(null, "", new URL(`#${id}`, location.href));
  }

  function turnTo(id) {
    if (!id) return;
    remember(id);
    drafts.changes++;
    news.clear();
    writing.dismiss();
    return refresh();
  }

  function followStory({ jobs, pages }) {
    const isWriting = jobs.some((job) => job.lane === "writing" && !job.subject && !job.finished);
    tookOver &&= isWriting;
    const isWatching = !tookOver && view?.page.id === view?.pages.at(-1).id && !element.querySelector(".field :focus");
    if ((isWriting || following) && isWatching && pages.length > view?.pages.length) turnTo(pages.at(-1).id);
    following = isWriting && !tookOver;
  }

  /** After a click, typing goes on from the change. The keyboard keeps its focus, to step again. */
  async function travel(direction, event) {
    parts.text.blur();
    const changed = await act(direction);
    if (changed === "outline") return reveal(parts.outline);
    await turnTo(changed);
    if (changed && event.detail) parts.text.focus({ preventScroll: true });
  }

  function draw(fresh) {
    parts.pages.hidden = parts.work.hidden = false; // until now, their controls had no page to act on
    news.report(fresh.jobs.filter((job) => job.lane !== "errands" && job.subject !== "cast"));
    remember(fresh.page.id);
    followStory(fresh);
    const turned = fresh.page.id !== view?.page.id;
    view = fresh;
    const draft = drafts.unsaved(view.page.id);
    if (!draft) base = view.page.runs.map((run) => run.text).join("");
    if (turned || (!draft && base !== editor.text)) writing.dismiss(); // they answer other words
    if (turned || !draft) editor.show(draft?.runs ?? view.page.runs, turned);
    parts.text.lang = view.language;
    parts.title.textContent = document.title = view.title || "Untitled";
    showSteps(view);
    parts.starters.hidden = !view.starters;
    parts.starters.firstElementChild.textContent = view.starters;
    drawStrip(turned);
    for (const panel of panels) panel.draw(view);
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

  async function load() {
    if (!view) await drafts.flush(); // what an earlier visit left unsaved
    const fresh = await freshView(() => call(server, "view", { book, page }));
    if (!fresh) return true;
    if (!view) showSaving(element, parts.saved, news);
    draw(fresh);
    return fresh.jobs.some((job) => !job.finished);
  }

  const refresh = keepFresh(async () => {
    const busy = await news.trying(load);
    if (!view && !busy) parts.title.textContent = "This book has not opened";
    return busy;
  });

  onShown(element, refresh);
  ignoreDoubleClicks(element);
  emphasisButtons(parts.emphasis, editor);
  editor.addEventListener("edit", edited);
  drafts.addEventListener("saved", () => isShown(element) && refresh()); // to lay the page out again
  parts.text.onblur = () => drafts.release();
  parts.add.onclick = async () => {
    await turnTo(await act("add_page"));
    parts.text.focus();
  };
  parts.split.onclick = unlessBusy(async () => turnTo(await act("split_page", { before: editor.around.before })));
  parts.merge.onclick = unlessBusy(() => act("merge_pages"));
  parts.replace.onclick = () => openReplacing(server).then(refresh);
  parts.read.onclick = () => drafts.flush().then(() => location.assign(`read${location.search}`), news.complain);
  parts.earlier.onclick = () => act("move_page", { places: -1 });
  parts.later.onclick = () => act("move_page", { places: 1 });
  parts.delete.onclick = unlessBusy(async () => {
    const index = view.pages.findIndex(({ id }) => id === page);
    const supplied = Object.keys(view.page.supplied).filter((kind) => view.page.supplied[kind]).join(" and ");
    if (supplied && !confirm(`Delete page ${index + 1}, with your own ${supplied}? Undo brings them back only until FairyCraft closes.`)) return;
    const neighbour = view.pages[index - 1] ?? view.pages[index + 1];
    if ((await act("delete_page")) !== undefined) await turnTo(neighbour?.id); // else it failed
  });
}
