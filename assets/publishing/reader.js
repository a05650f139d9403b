const [previous, next, place, aloud, voice, fill, note] = [
  "previous", "next", "place", "aloud", "voice", "fill", "note",
].map((id) => document.getElementById(id));
const stage = document.querySelector("main");
const sides = [...stage.querySelectorAll(".side")];
const narrow = matchMedia("(max-aspect-ratio: 1), (max-width: 700px), (max-height: 500px)");
const calm = matchMedia("(prefers-reduced-motion: reduce)");

// ---- Turning pages

let views = []; // each is the one or two sides that are seen together
let current = 0;
let bookmark = Number(location.hash.slice(1)) || 0; // a side's number, which outlasts a rotation and a reload

function arrange() {
  const spreads = [...stage.querySelectorAll(".spread")].map((spread) => [...spread.children]);
  const printed = spreads.flat().filter((side) => !side.querySelector("[data-kind=blank]"));
  views = narrow.matches ? printed.map((side) => [side]) : spreads;
  stage.style.setProperty("--across", narrow.matches ? 1 : 2);
  const marked = views.findIndex((view) => sides.indexOf(view.at(-1)) >= bookmark);
  show(marked < 0 ? views.length - 1 : marked);
}

function show(index) {
  current = index;
  stage.querySelectorAll(".shown").forEach((side) => side.classList.remove("shown"));
  views[current].forEach((side) => side.classList.add("shown"));
  views[current + 1]?.forEach((side) => side.querySelector("img")?.removeAttribute("loading"));
  place.textContent = `${current + 1} of ${views.length}`;
  previous.ariaDisabled = current === 0;
  next.ariaDisabled = current === views.length - 1;
  if (reading()) speak();
}

function turnTo(index) {
  if (index === current || !views[index]) return;
  const onward = index > current;
  show(index);
  bookmark = sides.indexOf(views[index][0]);
  history.replaceState(null, "", `#${bookmark}`);
  if (calm.matches) return;
  const landing = views[current].at(onward ? 0 : -1);
  const angle = landing.classList.contains("left") ? 80 : -80;
  const lifted = { transform: `rotateY(${angle}deg)`, filter: "brightness(0.7)", offset: 0 };
  landing.animate([lifted], { duration: 380, easing: "ease-out" });
}

previous.onclick = () => turnTo(current - 1);
next.onclick = () => turnTo(current + 1);
narrow.onchange = arrange;

onkeydown = (event) => {
  const [back, on] = [current - 1, current + 1];
  const keys = { ArrowLeft: back, PageUp: back, ArrowRight: on, PageDown: on, Home: 0, End: views.length - 1 };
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
    const onward = Math.abs(swept) > 40 ? swept < 0 : up.clientX > innerWidth * 0.4;
    turnTo(current + (onward ? 1 : -1));
  };
};

fill.hidden = !document.fullscreenEnabled;
fill.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen());

// ---- Reading aloud. A voice that is not local would send the story to its maker's server.

const speech = window.speechSynthesis;
const reading = () => aloud.ariaPressed === "true";
let voices = [];
let telling = null; // replaced to silence the one before

function listVoices() {
  const chosen = voices[voice.selectedIndex]?.name;
  const language = navigator.language.slice(0, 2);
  const merit = (one) => 4 * (one.name === chosen) + 2 * one.lang.startsWith(language) + one.default;
  voices = (speech?.getVoices() ?? []).filter((one) => one.localService).sort((a, b) => merit(b) - merit(a));
  voice.replaceChildren(...voices.map((one) => new Option(one.name)));
  voice.hidden = voices.length < 2;
}

function say(paragraph) {
  const utterance = new SpeechSynthesisUtterance(paragraph.textContent);
  utterance.voice = voices[voice.selectedIndex];
  utterance.lang = utterance.voice.lang;
  utterance.rate = 0.9;
  utterance.onboundary = ({ charIndex, charLength }) => {
    const word = new Range();
    word.setStart(paragraph.firstChild, charIndex);
    word.setEnd(paragraph.firstChild, charIndex + (charLength ?? 0));
    CSS.highlights?.set("spoken", new Highlight(word));
  };
  return new Promise((resolve) => {
    utterance.onend = () => resolve(true);
    utterance.onerror = () => resolve(false);
    speech.speak(utterance);
  });
}

async function speak() {
  hush();
  const mine = (telling = {});
  const told = ":is([data-kind=cover], [data-kind=dedication], [data-kind=story]) .words > *";
  for (const paragraph of views[current].flatMap((side) => [...side.querySelectorAll(told)])) {
    const said = await say(paragraph);
    if (telling !== mine) return;
    if (!said) return stop("That voice would not speak. Choose another, or try again.");
  }
  await new Promise((resolve) => setTimeout(resolve, 900)); // time to look at the picture
  if (telling !== mine) return;
  if (views[current + 1]) turnTo(current + 1);
  else stop();
}

function hush() {
  telling = null;
  speech?.cancel();
  CSS.highlights?.clear();
}

function stop(reason = "") {
  hush();
  aloud.ariaPressed = false;
  note.textContent = reason;
}

aloud.onclick = () => {
  if (reading()) return stop();
  if (!voices.length) return stop("This browser has no voice on the device itself. Add one in the system's speech settings.");
  aloud.ariaPressed = true;
  note.textContent = "";
  speak();
};
voice.onchange = () => reading() && speak();
onpagehide = hush;
speech?.addEventListener("voiceschanged", listVoices);

document.body.classList.add("open");
document.querySelector("nav").hidden = false;
listVoices();
arrange();
