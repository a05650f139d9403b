import { call, fill, ignoreDoubleClicks, keepFresh, make, partsOf, showJob } from "./dom.js";
import { newsOf } from "./news.js";

export function start(element, server) {
  const parts = partsOf(element);
  const news = newsOf(parts);

  const act = (name, args) => () => {
    news.clear();
    call(server, name, args).then(refresh, news.complain);
  };

  function drawModel({ id, name, state, cost, terms, missing, removable }) {
    const button = (label, onclick) => make("button", { onclick, "aria-label": `${label} ${name}` }, label);
    const remove = () => confirm(`Remove ${name} from this computer? To use it again, you will have to download it.`) && act("remove", { model: id })();
    return make(
      "li",
      { class: "row" },
      make("div", {}, make("strong", {}, name), make("span", {}, `${state}. ${cost}`), make("small", {}, terms)),
      missing && button("Download", act("get", { model: id })),
      removable && button("Remove", remove),
    );
  }

  const drawGroup = ({ heading, purpose, models }) =>
    make("section", { class: "group" }, make("h2", {}, heading), make("p", {}, purpose), make("ul", {}, ...models.map(drawModel)));

  function draw(view) {
    const running = view.jobs.find((job) => !job.finished);
    parts.card.hidden = view.recommended.length === 0;
    parts.starters.textContent = view.starters;
    parts.computer.textContent = view.computer;
    fill(parts.recommended, view.recommended, (line) => make("li", {}, line));
    parts.get.textContent = `Download ${view.size}`;
    parts.get.disabled = Boolean(running);
    showJob(parts.job, running);
    news.report(view.jobs);
    fill(parts.groups, view.groups, drawGroup);
    return Boolean(running);
  }

  const refresh = keepFresh(() => news.trying(() => call(server, "view").then(draw)));
  parts.get.onclick = act("get");
  parts.stop.onclick = act("stop");
  ignoreDoubleClicks(element);
}
