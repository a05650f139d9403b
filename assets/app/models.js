import { call, fill, keepFresh, make, partsOf, showJob } from "./dom.js";

export function start(element, server) {
  const parts = partsOf(element);
  let refusal = "";

  const act = (name, args) => async () => {
    refusal = await call(server, name, args).then(() => "", (error) => error.message);
    refresh();
  };

  function drawRow({ id, name, size, cells, missing, removable }) {
    const button = (label, onclick) => make("button", { onclick, "aria-label": `${label} ${id}` }, label);
    const remove = () => confirm(`Remove ${name} (${size}) from this computer? To use it again, you will have to download it.`) && act("remove", { model: id })();
    const actions = make("td", {}, missing && button("Fetch", act("get", { model: id })), removable && button("Remove", remove));
    return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)), actions);
  }

  function draw(view) {
    const running = view.jobs.find((job) => !job.finished);
    parts.card.hidden = view.offer.length === 0;
    parts.starters.textContent = view.starters;
    parts.computer.textContent = view.computer;
    fill(parts.offer, view.offer, (line) => make("li", {}, line));
    parts.get.textContent = `Download ${view.size}`;
    parts.get.disabled = Boolean(running);
    showJob(parts.job, running);
    parts.problem.textContent = refusal || (view.jobs.at(-1)?.error ?? "");
    parts.table.hidden = view.rows.length === 0;
    fill(parts.columns, [...view.columns, "Action"], (name) => make("th", {}, name));
    fill(parts.rows, view.rows, drawRow);
    return Boolean(running);
  }

  const refresh = keepFresh(() =>
    call(server, "view").then(draw, (error) => void (parts.problem.textContent = error.message)),
  );
  parts.get.onclick = act("get");
  parts.stop.onclick = act("stop");
}
