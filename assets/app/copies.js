// A copy for each child. The list and the photos stay in this tab until the copies are asked for.

import { newest, showChanges } from "./changes.js";
import { call, chooseFiles, fill, ignoreDoubleClicks, isShown, keepFresh, make, onShown, openBook, partsOf, saveLink, showJob } from "./dom.js";
import { drafts } from "./drafts.js";
import { newsOf } from "./news.js";

export function start(element, server, upload) {
  const parts = partsOf(element);
  const news = newsOf(parts);
  const ask = (name, args) => drafts.flush().then(() => call(server, name, { book: openBook(), ...args }));
  const order = { children: [], hero: null, pronouns: null, choices: {} };
  const photos = new Map(); // by name
  let source = null; // of the words that are shown
  let cautioned = "";
  let sending = null; // shown like a job
  let isBusy = false;

  const allow = () => (parts.make.disabled = isBusy || !source || !parts.seen.checked);

  function drawChild(child) {
    const label = child.full_name || child.name;
    const menu = (values, none) => make("select", {}, make("option", { value: "" }, none), ...values.map((one) => make("option", { value: one }, one)));
    const control = (key, about, node) => {
      node.ariaLabel = `${about} of ${label}`;
      node.value = child[key] ?? "";
      node.onchange = () => ((child[key] = node.value || (key === "pronouns" ? null : "")), review());
      return node;
    };
    return make(
      "div",
      {},
      make("small", {}, label),
      control("name", "Name in the story", make("input")),
      control("pronouns", "Pronouns", menu(["she", "he", "they"], "Choose…")),
      control("photo", "Photo", menu([...new Set([...photos.keys(), child.photo].filter(Boolean))], "No photo")),
      control("look", "Look", make("input", { placeholder: "Such as: glasses" })),
    );
  }

  async function showChildren(children) {
    order.children = await ask("match_photos", { children, files: [...photos.keys()] });
    parts.children.replaceChildren(...order.children.map(drawChild));
    parts.photos.disabled = false;
    await review();
  }

  function drawReview(view) {
    // Choices are known by their places in the words, which have changed.
    if (view.source !== source && Object.keys(order.choices).length) return recast(order.hero, order.pronouns);
    if (view.source !== source || String(view.cautions) !== cautioned) parts.seen.checked = false;
    [source, cautioned] = [view.source, String(view.cautions)];
    parts.wording.hidden = false;
    fill(parts.hero, view.heroes, ({ id, name }) => make("option", { value: id }, name));
    [parts.hero.value, parts.pronouns.value] = [view.hero, view.pronouns];
    showChanges(parts.changes, view, (id, choice) => ((order.choices[id] = choice), review()));
    fill(parts.cautions, view.cautions, (caution) => make("li", {}, caution));
    allow();
  }

  const review = newest(() => ask("review", { order }), drawReview, news.complain);

  function recast(hero, pronouns) {
    Object.assign(order, { hero, pronouns, choices: {} });
    source = null;
    allow();
    review();
  }

  async function load() {
    const { jobs, files } = await ask("view");
    const running = jobs.find((job) => !job.finished) ?? sending;
    news.report(jobs);
    showJob(parts.job, running);
    fill(parts.files, files, saveLink);
    if (isBusy && !running) parts.files.scrollIntoView({ block: "nearest" });
    isBusy = Boolean(running);
    allow();
    return isBusy;
  }

  async function makeCopies() {
    const uploads = {};
    [sending, isBusy] = [{ status: "Reading the photos" }, true];
    allow();
    for (const { photo } of order.children) if (photos.has(photo)) uploads[photo] = (await upload(photos.get(photo))).path;
    await ask("make", { order, source, photos: uploads, paper: parts.paper.value || null, colouring: parts.colouring.checked });
  }

  const refresh = keepFresh(() => isShown(element) && news.trying(load));
  const attempt = (work) => () => (news.clear(), work().catch(news.complain));
  parts.list.onclick = attempt(async () => {
    const [file] = await chooseFiles(false, ".csv,.tsv,.txt");
    if (file) await showChildren(await ask("read_list", { path: (await upload(file)).path }));
  });
  parts.photos.onclick = attempt(async () => {
    for (const file of await chooseFiles(true)) photos.set(file.name, file);
    await showChildren(order.children);
  });
  parts.hero.onchange = () => recast(parts.hero.value, null);
  parts.pronouns.onchange = () => recast(parts.hero.value, parts.pronouns.value);
  parts.seen.onchange = allow;
  parts.make.onclick = attempt(() => makeCopies().finally(() => ((sending = null), refresh())));
  parts.stop.onclick = attempt(() => ask("stop").then(refresh));
  onShown(element, () => (refresh(), order.children.length && review()));
  ignoreDoubleClicks(element);
}
