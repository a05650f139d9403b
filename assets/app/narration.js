// The open page read aloud: the family's recordings, the computer's voice, and how it says a name.

import { chooseFiles, fill, make, showJob, unlessBusy } from "./dom.js";
import { asWav, record } from "./recorder.js";

const COVER = "cover";
const ERASED = "for good? Undo does not bring back what is erased.";

export function narrationPanel({ parts, act, upload, news }) {
  let shown = null; // the view that was last drawn
  let take = null; // the recording that is being made: its page, and how to stop it
  let unsaved = null; // one that has not reached the server
  let sample = null; // the job that is saying a corrected word

  async function begin(page) {
    for (const player of parts.narration.querySelectorAll("audio")) player.pause();
    const { stop, sound } = await record(shown.narration.most_seconds);
    take = { page, stop, beside: shown.page.id };
    drawRecorder();
    parts.stopRecording.focus();
    const blob = await sound;
    take = null;
    await save(page, blob).finally(drawRecorder);
    parts.record.focus({ preventScroll: true });
  }

  async function save(page, blob) {
    const file = await asWav(blob);
    unsaved = { page, blob };
    const sent = await upload(file).catch(() => {
      unsaved.hasFailed = true;
      drawRecorder();
      throw new Error("The recording has not been saved. Keep this tab open, start FairyCraft again, and press Save the recording.");
    });
    await act("add_recording", { page, path: sent.path });
    unsaved = null;
  }

  const recording = (pageOf) => unlessBusy(() => begin(pageOf()).catch(news.complain));
  parts.record.onclick = recording(() => shown.page.id);
  parts.recordTitle.onclick = recording(() => COVER);
  parts.stopRecording.onclick = () => take?.stop();
  parts.saveRecording.onclick = unlessBusy(() => save(unsaved.page, unsaved.blob).catch(news.complain).finally(drawRecorder));
  parts.soundFile.onclick = async () => {
    const page = shown.page.id;
    for (const file of await chooseFiles(false, "audio/*")) save(page, file).catch(news.complain);
  };
  parts.eraseRecordings.onclick = () => confirm(`Erase every recording in this book ${ERASED}`) && act("erase_recording", { file: null });
  addEventListener("beforeunload", (event) => (take || unsaved) && event.preventDefault());

  parts.voice.onchange = () => act("choose_voice", { voice: parts.voice.value });
  parts.narrate.onclick = () => parts.narrate.ariaDisabled === "true" || act("narrate");
  parts.stopSpeaking.onclick = () => act("stop_speaking");
  parts.pronounce.onsubmit = async (event) => {
    event.preventDefault();
    sample = await act("pronounce", Object.fromEntries(new FormData(parts.pronounce)));
  };

  const button = (label, onclick) => make("button", { class: "quiet", onclick }, label);
  const player = (src, label) => make("audio", { src, controls: "", preload: "metadata", "aria-label": label });

  function drawTake({ page, file, address, is_played: isPlayed, fits }) {
    const name = page === COVER ? "Your recording of the title" : "Your recording";
    const state = isPlayed ? "" : fits ? ", an earlier try" : " of other words, not played";
    return make(
      "div",
      { class: "take" },
      make(
        "div",
        { class: "row" },
        make("small", {}, name + state),
        !isPlayed && button(fits ? "Use it" : "It still fits", () => act("use_recording", { page, file })),
        button("Erase", () => confirm(`Erase this recording ${ERASED}`) && act("erase_recording", { file })),
      ),
      player(address, name + state),
    );
  }

  function drawRecorder() {
    const { has_words: hasWords, has_title: hasTitle } = shown.narration;
    const isBusy = Boolean(take || unsaved);
    parts.record.hidden = isBusy;
    parts.record.disabled = parts.soundFile.disabled = !hasWords;
    parts.recordTitle.hidden = isBusy || !hasTitle;
    parts.stopRecording.hidden = !take;
    parts.saveRecording.hidden = !unsaved?.hasFailed;
    parts.toRead.textContent = take ? `Recording. Read aloud:\n${take.page === COVER ? shown.title : shown.page.runs.map((run) => run.text).join("")}` : "";
  }

  function drawVoice({ voice, voices, obstacle, spoken, unspoken, speech, pronunciations }, running) {
    fill(parts.voice, [["", "No computer voice"], ...voices], ([value, label]) => make("option", { value }, label));
    parts.voice.value = voice;
    parts.voice.hidden = parts.pronouncing.hidden = Boolean(obstacle) && !voice;
    parts.noVoice.textContent = obstacle;
    parts.narrate.hidden = Boolean(obstacle);
    parts.narrate.ariaDisabled = Boolean(running || (voice && !unspoken));
    const left = unspoken ? `Narrate ${unspoken} changed page${unspoken > 1 ? "s" : ""}` : "All is narrated";
    parts.narrate.textContent = !voice || (unspoken && !spoken) ? "Narrate the book" : left;
    fill(parts.speech, speech ? [speech] : [], (address) => player(address, "This page in the computer's voice"));
    fill(parts.pronunciations, pronunciations, ([word, sound]) =>
      make("div", { class: "row" }, make("span", {}, `${word}: ${sound}`), button("Remove", () => act("pronounce", { word, sound: "" }))),
    );
  }

  function draw(view) {
    const { narration, jobs, page } = (shown = view);
    if (take && take.beside !== page.id) take.stop();
    const running = jobs.find((job) => job.lane === "speaking" && !job.finished);
    drawRecorder();
    fill(parts.takes, narration.recordings, drawTake);
    parts.eraseRecordings.hidden = !narration.any_recordings;
    drawVoice(narration, running);
    showJob(parts.speakingJob, running);
    const said = jobs.find((job) => job.id === sample)?.result;
    if (!said) return;
    sample = null;
    new Audio(said).play().catch(() => news.complain(new Error("The browser would not play it. Narrate the book, then play the page.")));
  }

  return { draw };
}
