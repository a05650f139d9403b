// Small helpers shared by the widgets. Text only ever enters the page as text.

const MISSING_PICTURE = "/app/missing.svg";

let wasAway = false; // whether the last call found no server
let repeatable = null; // what the last single click was on, if a second may follow

export function make(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  if (tag === "img") node.addEventListener("error", () => standInFor(node));
  node.append(...children.filter(Boolean));
  return node;
}

function standInFor(image) {
  if (image.dataset.wanted) return;
  image.dataset.wanted = image.getAttribute("src");
  image.src = MISSING_PICTURE;
}

function retryPictures() {
  for (const image of document.querySelectorAll("img[data-wanted]")) {
    image.src = image.dataset.wanted;
    delete image.dataset.wanted;
  }
}

/** The elements under `root` that have a `data-part`, by that name. */
export function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll("[data-part]")].map((node) => [node.dataset.part, node]));
}

export const openBook = () => new URLSearchParams(location.search).get("id") ?? "";

export const isShown = (element) => element.offsetParent !== null;

/** Bring `node` into sight, if there is one, unfolding what hides it. */
export function reveal(node) {
  node?.closest("details")?.toggleAttribute("open", true);
  node?.scrollIntoView({ block: "nearest" });
}

/** Run `action` each time the tab that holds `element` is opened again. */
export function onShown(element, action) {
  let wasShown = isShown(element);
  new ResizeObserver(() => {
    if (isShown(element) && !wasShown) action();
    wasShown = isShown(element);
  }).observe(element);
}

const drawn = new WeakMap();

/** Give `node` a child for each item, drawing only those that changed. Focus keeps its place. */
export function fill(node, items, draw) {
  const [before, now] = [drawn.get(node) ?? [], items.map((item) => JSON.stringify(item))];
  drawn.set(node, now);
  const children = [...node.children];
  items.forEach((item, n) => {
    if (now[n] === before[n]) return;
    const [child, hadFocus] = [draw(item, n), children[n]?.contains(document.activeElement)];
    if (children[n]) children[n].replaceWith(child);
    else node.append(child);
    if (hadFocus) child.focus();
  });
  for (const child of children.slice(items.length)) child.remove();
}

/** Make `node` hold `html`, changing only what differs, so that no picture or font loads again. */
export function morph(node, html) {
  const template = make("template");
  template.innerHTML = html;
  matchChildren(node, template.content);
}

function matchChildren(node, model) {
  const [old, wanted] = [[...node.childNodes], [...model.childNodes]];
  for (const extra of old.slice(wanted.length)) extra.remove();
  wanted.forEach((child, n) => {
    if (!old[n]) return node.append(child);
    if (old[n].isEqualNode(child)) return;
    if (!child.attributes || old[n].nodeName !== child.nodeName) return old[n].replaceWith(child);
    for (const name of old[n].getAttributeNames()) if (!child.hasAttribute(name)) old[n].removeAttribute(name);
    for (const { name, value } of child.attributes) if (old[n].getAttribute(name) !== value) old[n].setAttribute(name, value);
    matchChildren(old[n], child);
  });
}

/** Call a server function; an error that it explains is thrown with that message. */
export async function call(server, name, args = {}) {
  const reply = await server[name](args).catch(() => null);
  if (reply && wasAway) retryPictures();
  wasAway = !reply;
  if (!reply) throw new Error("FairyCraft is not answering. Start it again; your words are kept here meanwhile.");
  if (reply.error) throw new Error(reply.error);
  return reply.result;
}

/** Gives a function that runs each task after the one before; `complain` hears of any that fails. */
export function inTurn(complain) {
  let last = Promise.resolve();
  return (task) => (last = last.then(task).catch(complain));
}

/** Under `node`, a double click is one click, even if the first brings something else under the pointer. */
export function ignoreDoubleClicks(node) {
  const ignore = (event) => {
    const control = event.target.closest("label") ?? event.target.closest("[data-repeats], input, textarea, [contenteditable], summary");
    if (event.detail < 2) repeatable = control;
    if (event.detail < 2 || (control && control === repeatable)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  node.addEventListener("click", ignore, { capture: true });
}

/** Gives a handler that disables its button while `action` is being carried out. The button keeps the focus. */
export function unlessBusy(action) {
  return async (event) => {
    const button = event.submitter ?? event.currentTarget;
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = true;
    await action().finally(() => (button.ariaDisabled = null));
  };
}

/** Show a running job in an element that holds a label and a progress bar. */
export function showJob(node, job) {
  node.hidden = !job;
  if (!job) return;
  node.querySelector("span").textContent = `${job.status}…`;
  const bar = node.querySelector("progress");
  if (job.fraction == null) bar.removeAttribute("value");
  else bar.value = job.fraction;
}

export const saveLink = ({ address, name, size }) => make("p", {}, make("a", { href: address, download: name }, `Save ${name}`), ` (${size})`);

/** Ask the writer for files. Resolves with none if they think better of it. */
export function chooseFiles(multiple, accept = "image/*,.heic,.heif,.avif") {
  const input = make("input", { type: "file", accept, multiple: multiple ? "" : null });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...input.files]);
    input.click();
  });
}

/** Run `refresh` now and again: often while it reports being busy. Returns a way to run it at once. */
export function keepFresh(refresh, idleMs = 2000) {
  let timer;
  async function tick() {
    const busy = await refresh();
    clearTimeout(timer);
    timer = setTimeout(tick, busy ? 120 : idleMs);
  }
  tick();
  return tick;
}
