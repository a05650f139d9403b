// Getting the book out: a choice of formats, the check, and the pages as they will print.

import { call, fill, ignoreDoubleClicks, isShown, keepFresh, make, onShown, openBook, partsOf, saveLink, showJob } from "./dom.js";
import { drafts } from "./drafts.js";
import { showSaving } from "./fields.js";
import { newsOf } from "./news.js";

export function start(element, server) {
  const parts = partsOf(element);
  const news = newsOf(parts);
  const choice = `fairycraft-offer:${openBook()}`;
  let offer = sessionStorage.getItem(choice) ?? ""; // a reload then still shows its files
  let checked = null; // the offer that the check and the preview are of
  let wasRunning = false;

  /** The words typed a moment ago, on any tab, are saved first. */
  async function ask(name) {
    const args = { book: openBook(), offer };
    await drafts.flush();
    return call(server, name, args);
  }

  function choose(name) {
    sessionStorage.setItem(choice, (offer = name));
    news.clear();
    refresh();
  }

  const drawOffer = (name) => make("label", {}, make("input", { type: "radio", name: "offer", onchange: () => choose(name) }), name);

  function draw(view) {
    const running = view.jobs.find((job) => !job.finished);
    fill(parts.offers, view.offers, drawOffer);
    parts.offers.querySelectorAll("input")[view.offers.indexOf(view.offer)].checked = true;
    fill(parts.about, view.about.split("**"), (words, n) => make(n % 2 ? "strong" : "span", {}, words));
    parts.make.textContent = view.action;
    parts.make.hidden = false;
    parts.make.disabled = parts.cover.disabled = Boolean(running);
    fill(parts.files, view.files, saveLink);
    parts.kept.textContent = view.kept;
    news.report(view.jobs);
    showJob(parts.job, running);
    if (wasRunning && !running && view.files.length) parts.files.scrollIntoView({ block: "nearest" });
    if (wasRunning && !running) checked = null; // the cover may be new
    wasRunning = Boolean(running);
  }

  function drawProof({ findings, preview }) {
    parts.verdict.textContent = findings.length ? "Worth a look first" : "All is ready.";
    fill(parts.findings, findings, (finding) => make("li", {}, finding));
    fill(parts.preview, preview ? [preview] : [], (src) => make("iframe", { src, title: "The pages as they will print" }));
  }

  async function load() {
    const asked = offer;
    const view = await ask("view");
    if (asked !== offer) return true;
    draw(view);
    if (checked !== asked) {
      const proof = await ask("proof");
      if (asked !== offer) return true;
      checked = asked;
      drawProof(proof);
    }
    return wasRunning;
  }

  const refresh = keepFresh(() => isShown(element) && news.trying(load));
  onShown(element, () => {
    checked = null;
    refresh();
  });
  function begin(work) {
    news.clear();
    wasRunning = true;
    work().then(refresh, news.complain);
  }

  parts.make.onclick = () => begin(() => ask("make"));
  parts.cover.onclick = () => begin(() => drafts.flush().then(() => call(server, "repaint_cover", { book: openBook() })));
  parts.stop.onclick = () => call(server, "stop", { book: openBook() }).then(refresh, news.complain);
  ignoreDoubleClicks(element);
  showSaving(element, null, news);
}
