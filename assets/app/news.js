// Errors and notices. They sit with the running jobs in a corner of the window, so they are always in view.

import { make } from "./dom.js";

export function newsOf({ notices, problem }) {
  const troubles = new Map(); // by their source, until it works again
  const notes = new Map(); // the job that each notice came from
  let failure = null; // of the last thing that was asked for
  let shown = null;

  function draw() {
    const [trouble] = troubles.values();
    const error = trouble ?? failure;
    if (error?.message === shown) return;
    shown = error?.message;
    const closer = trouble ? [] : [make("button", { onclick: clear }, "OK")];
    problem.replaceChildren(...(error ? [make("span", {}, error.message), ...closer] : []));
  }

  function complain(error) {
    failure = error;
    draw();
  }

  function clear() {
    complain(null);
  }

  /** A trouble that `source` keeps trying to overcome. Null says that it has. */
  function lasting(source, error) {
    if (error) troubles.set(source, error);
    else if (troubles.delete(source) && failure?.message === shown) failure = null;
    draw();
  }

  function tell(message, job = null) {
    const note = make("p", {}, make("span", {}, message), make("button", { onclick: () => note.remove() }, "OK"));
    if (job) notes.set(note, job);
    notices.append(note);
  }

  /** Tell each notice and error of these jobs once. Doing the same work again takes its old notices away. */
  function report(jobs) {
    for (const job of jobs) {
      const heard = sessionStorage.getItem(job.id);
      const named = (message) => (job.page ? `Page ${job.page}: ${message}` : message);
      if (heard === null) withdrawNotes(job);
      job.notices.slice(Number(heard)).forEach((notice) => tell(named(notice), job));
      if (job.error && Number(heard) !== Infinity) complain(new Error(named(job.error)));
      sessionStorage.setItem(job.id, job.finished ? Infinity : job.notices.length);
    }
  }

  function withdrawNotes({ lane, subject }) {
    for (const [note, job] of notes) {
      if (job.lane !== lane || job.subject !== subject) continue;
      note.remove();
      notes.delete(note);
    }
  }

  /** Run a refresh. Its failure is told for as long as it lasts. */
  async function trying(refresh) {
    try {
      const result = await refresh();
      lasting("refreshing", null);
      return result;
    } catch (error) {
      lasting("refreshing", error);
      return false;
    }
  }

  return { complain, clear, lasting, tell, report, trying };
}
