const [previous, next, place, aloud, voice, fill, note] = [
  "previous", "next", "place", "aloud", "voice", "fill", "note",
].map((id) => document.getElementById(id));
const stage = document.querySelector("main");
const pages = [...stage.querySelectorAll(".page")];
const forward = stage.dir === "rtl" ? -1 : 1; // 1 if the next page lies to the right
const narrow = matchMedia("(max-aspect-ratio: 1), (max-width: 700px), (max-height: 500px)");
const calm = matchMedia("(prefers-reduced-motion: reduce)");

// ---- Turning pages

let views = []; // each is the one or two pages that are seen together
let current = 0;
let bookmark = Number(location.hash.slice(1)) || 0; // a page's number, which outlasts a rotation and a reload

function arrange() {
  const openings = [...stage.querySelectorAll(".opening")].map((opening) => [...opening.children]);
  views = narrow.matches ? pages.filter((page) => page.dataset.kind !== "endpaper").map((page) => [page]) : openings;
  const marked = views.findIndex((view) => pages.indexOf(view.at(-1)) >= bookmark);
  show(marked < 0 ? views.length - 1 : marked);
}

function show(index) {
  current = index;
  stage.style.setProperty("--across", narrow.matches && !views[current][0].matches(".wide") ? 1 : 2);
  stage.querySelectorAll(".shown").forEach((page) => page.classList.remove("shown"));
  views[current].forEach((page) => page.classList.add("shown"));
  views[current + 1]?.forEach((page) => page.querySelector("img")?.removeAttribute("loading"));
  place.textContent = `${current + 1} of ${views.length}`;
  previous.ariaDisabled = current === 0;
  next.ariaDisabled = current === views.length - 1;
  if (reading()) speak();
}

function turnTo(index) {
  if (index === current || !views[index]) return;
  const onward = index > current;
  show(index);
  bookmark = pages.indexOf(views[index][0]);
  history.replaceState(null, "", `#${bookmark}`);
  if (calm.matches) return;
  const arriving = { opacity: 0, transform: `translateX(${(onward ? 24 : -24) * forward}px)`, offset: 0 };
  views[current].forEach((page) => page.animate([arriving], { duration: 300, easing: "ease-out" }));
}

previous.onclick = () => turnTo(current - 1);
next.onclick = () => turnTo(current + 1);
narrow.onchange = arrange;

onkeydown = (event) => {
  const [back, on] = [current - 1, current + 1];
  const keys = { ArrowLeft: current - forward, PageUp: back, ArrowRight: current + forward, PageDown: on, Home: 0, End: views.length - 1 };
  if (event.target === document.body) keys[" "] = on;
  if (!(event.key in keys) || event.target === voice || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  turnTo(keys[event.key]);
};

stage.onpointerdown = (down) => {
  stage.onpointerup = (up) => {
    stage.onpointerup = null;
    if (down.button || !down.isPrimary) return;
    const swept = up.clientX - down.clientX;
    const onward = Math.abs(swept) > 40 ? swept * forward < 0 : (up.clientX / innerWidth - 0.5) * forward > -0.1;
    turnTo(current + (onward ? 1 : -1));
  };
};

fill.hidden = !document.fullscreenEnabled;
fill.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen());

// ---- Reading aloud. A voice that is not local would send the story to its maker's server.

const speech = window.speechSynthesis;
const reading = () => aloud.ariaPressed === "true";
const player = new Audio(); // one for all pages, since a phone lets only the one that a tap started go on
const UNNARRATED = "Some of these words are not narrated. Read them, then turn the page.";
let voices = [];
let telling = null; // replaced to silence the one before

function listVoices() {
  const chosen = voices[voice.selectedIndex]?.name;
  const language = document.documentElement.lang.split("-")[0];
  const merit = (one) => 4 * (one.name === chosen) + 2 * one.lang.startsWith(language) + one.default;
  voices = (speech?.getVoices() ?? []).filter((one) => one.localService).sort((a, b) => merit(b) - merit(a));
  voice.replaceChildren(...voices.map((one) => new Option(one.name)));
  voice.hidden = voices.length < 2 || cues.length > 0;
}

/** The text node that holds a paragraph's nth letter, and how far into it that is. */
function placeIn(paragraph, n) {
  const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  let node = walker.nextNode();
  while (n > node.length && walker.nextNode()) [n, node] = [n - node.length, walker.currentNode];
  return [node, Math.min(n, node.length)];
}

function say(paragraph) {
  const utterance = new SpeechSynthesisUtterance(paragraph.textContent.trimEnd());
  const translator = paragraph.matches(".translation") && voices.find((one) => one.lang.startsWith(paragraph.lang));
  utterance.voice = translator || voices[voice.selectedIndex];
  utterance.lang = utterance.voice.lang;
  utterance.rate = 0.9;
  utterance.onboundary = ({ charIndex, charLength }) => {
    const word = new Range();
    word.setStart(...placeIn(paragraph, charIndex));
    word.setEnd(...placeIn(paragraph, charIndex + (charLength ?? 0)));
    CSS.highlights?.set("spoken", new Highlight(word));
  };
  return new Promise((resolve) => {
    utterance.onend = () => resolve(true);
    utterance.onerror = () => resolve(false);
    speech.speak(utterance);
  });
}

/** Play a page's narration, lighting up each sentence. reader.html gives `sounds` and `cues`. */
function play(spans, mine) {
  const cueOf = (span) => cues[span.dataset.cue];
  const [{ sound, begin }, { end }] = [cueOf(spans[0]), cueOf(spans.at(-1))];
  player.src = sounds[sound];
  player.currentTime = begin;
  return new Promise((resolve) => {
    function follow() {
      if (telling !== mine || player.error) return resolve(false);
      const now = player.ended ? end : player.currentTime;
      for (const span of spans) span.classList.toggle("spoken", cueOf(span).begin <= now && now < cueOf(span).end);
      if (now < end) return setTimeout(follow, 40);
      player.pause();
      resolve(true);
    }
    player.play().then(follow, () => resolve(false));
  });
}

/** Gives why it could not, if it could not. In a narrated book the browser's voice only fills gaps in the story. */
async function tell(page, mine) {
  const spans = [...page.querySelectorAll("[data-cue]")];
  if (spans.length) return (await play(spans, mine)) ? "" : "The narration would not play. Reload the page, then try again.";
  if (!(cues.length ? ["story"] : ["cover", "dedication", "story", "end"]).includes(page.dataset.kind)) return "";
  for (const paragraph of page.querySelectorAll(cues.length ? ".words > :not(.translation)" : ".words > *")) {
    if (!voices.length) return UNNARRATED;
    if (!(await say(paragraph)) || telling !== mine) return "That voice would not speak. Choose another, or try again.";
  }
  return "";
}

async function speak() {
  hush();
  note.textContent = "";
  const mine = (telling = {});
  for (const page of views[current]) {
    const trouble = await tell(page, mine);
    if (telling !== mine) return;
    if (trouble && trouble !== UNNARRATED) return stop(trouble);
    note.textContent ||= trouble;
  }
  if (note.textContent) return;
  await new Promise((resolve) => setTimeout(resolve, 900)); // time to look at the picture
  if (telling !== mine) return;
  if (views[current + 1]) turnTo(current + 1);
  else stop();
}

function hush() {
  telling = null;
  speech?.cancel();
  player.pause();
  stage.querySelectorAll(".spoken").forEach((span) => span.classList.remove("spoken"));
  CSS.highlights?.clear();
}

function stop(reason = "") {
  hush();
  aloud.ariaPressed = false;
  note.textContent = reason;
}

aloud.onclick = () => {
  if (reading()) return stop();
  if (!voices.length && !cues.length) return stop("This browser has no voice on the device itself. Add one in the system's speech settings.");
  aloud.ariaPressed = true;
  speak();
};
voice.onchange = () => reading() && speak();
onpagehide = hush;
speech?.addEventListener("voiceschanged", listVoices);

document.body.classList.add("open");
document.querySelector("nav").hidden = false;
listVoices();
arrange();
