// The tiles beside the picture: what to add, the place, the sky, and a figure's pose, face and what it holds.

import { inTurn, make } from "./dom.js";

const TYPING_MS = 150;
const FOR_A_FIGURE = ["pose", "face", "held"];
const SEARCHES = { add: "Search for a thing or an animal", place: "Search the places", pose: "Search the poses", held: "Search for something to hold" };

const addressOf = (svg) => `data:image/svg+xml,${encodeURIComponent(svg)}`;

export function choicesPanel({ parts, choices, ask, edit, news }) {
  let composition, element;
  let tab = "add";
  let omission = ""; // what is not in the picture, if the writer came here to add it
  let drawn, timer, cast;
  let marks = []; // each shows whether its tile is the chosen one
  const thumbnails = new Map();
  const queue = inTurn(() => {}); // one at a time, to leave the server free for edits; a tile has its name anyway
  const loaders = new WeakMap();
  const inSight = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      inSight.unobserve(target);
      queue(() => target.isConnected && loaders.get(target)());
    }
  });

  function tile(label, address, name, args, isChosen) {
    const choose = () => {
      edit(name, args, { omission });
      omission = "";
    };
    const picture = make("span", { class: "thumbnail" }, address && make("img", { src: address, alt: "" }));
    const button = make("button", { onclick: choose }, picture, make("span", {}, label));
    if (isChosen) marks.push(() => (button.ariaPressed = isChosen()));
    return button;
  }

  /** One for each value of a part of the picture or, given its `id_`, of the figure. */
  function tilesFor(part, id_) {
    const owner = () => (id_ ? element.figure : composition);
    const values = choices[part].filter((value) => value.includes(parts.query.value.trim().toLowerCase()));
    return values.map((value) => {
      const args = { id_, [part]: value };
      const button = tile(value, null, `set_${part}`, args, () => owner()[part] === value);
      const key = JSON.stringify([args, !id_ && part !== "place" && composition.place]);
      const show = () => button.firstChild.append(make("img", { src: thumbnails.get(key), alt: "" }));
      if (thumbnails.has(key)) show();
      else inSight.observe(button);
      loaders.set(button, async () => {
        thumbnails.set(key, addressOf(await ask("thumbnail", { composition, part, arguments: args })));
        show();
      });
      return button;
    });
  }

  const search = () => ask("search", { text: parts.query.value, seed: composition.scenery_seed });

  // Each gives its tiles under their headings.
  const tabs = {
    async add() {
      cast ??= await ask("cast", { seed: composition.scenery_seed });
      const members = cast.filter(({ name }) => name.toLowerCase().includes(parts.query.value.trim().toLowerCase()));
      return {
        "The cast": members.map(({ id, name, svg, address }) => tile(name, address ?? addressOf(svg), "add_character", { name: id })),
        [parts.query.value.trim() ? "Nearest drawings" : "Things"]: (await search()).map(({ kind, name, svg }) => tile(name, addressOf(svg), `add_${kind}`, { name })),
      };
    },
    place: () => ({ "Where it happens": tilesFor("place") }),
    sky: () => ({ Time: tilesFor("time"), Weather: tilesFor("weather") }),
    pose: ({ id, what }) => ({ [`What ${what} is doing`]: tilesFor("pose", id) }),
    face: ({ id, what }) => ({ [`How ${what} feels`]: tilesFor("expression", id) }),
    async held({ id, what }) {
      const things = [{ name: null }, ...(await search()).filter(({ kind }) => kind === "prop")];
      const holds = (name) => (element?.figure?.held?.art ?? null) === name;
      const tiles = things.map(({ name, svg }) => tile(name ?? "nothing", svg && addressOf(svg), "set_held", { id_: id, name }, () => holds(name)));
      return { [`What ${what} is holding`]: tiles };
    },
  };

  async function drawOptions() {
    const wanted = JSON.stringify([tab, parts.query.value, FOR_A_FIGURE.includes(tab) && element.id, tab === "sky" && composition.place]);
    if (wanted !== drawn) {
      [drawn, marks] = [wanted, []];
      parts.options.ariaBusy = true;
      const groups = Object.entries(await tabs[tab](element)).filter(([, tiles]) => tiles.length);
      if (drawn !== wanted) return;
      const sections = groups.flatMap(([heading, tiles]) => [make("h2", {}, heading), ...tiles]);
      parts.options.replaceChildren(...(groups.length ? sections : [make("p", { class: "empty" }, "Nothing like that was found. Try another word.")]));
      Object.assign(parts.options, { scrollTop: 0, ariaBusy: false });
    }
    for (const mark of marks) mark();
  }

  const canAct = () => Boolean(element?.figure && !element.figure.as_itself);

  function redraw() {
    for (const button of parts.tabs.children) {
      button.hidden = FOR_A_FIGURE.includes(button.value) && !canAct();
      button.ariaPressed = button.value === tab;
    }
    parts.query.hidden = !SEARCHES[tab];
    parts.query.placeholder = SEARCHES[tab] ?? "";
    drawOptions().catch((error) => {
      drawn = null;
      news.complain(error);
    });
  }

  function show(where) {
    tab = FOR_A_FIGURE.includes(where.tab) && !canAct() ? "add" : where.tab;
    omission = where.omission ?? "";
    parts.query.value = where.query ?? "";
    redraw();
  }

  for (const button of parts.tabs.children) button.onclick = () => show({ tab: button.value });
  parts.query.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(redraw, TYPING_MS);
  };

  function draw(fresh, selected) {
    const isPicked = fresh === composition && selected?.id !== element?.id; // rather than just added
    [composition, element] = [fresh, selected];
    const isForFigure = FOR_A_FIGURE.includes(tab);
    if (isForFigure ? !canAct() : isPicked && canAct()) show({ tab: "pose" });
    else redraw();
  }

  return { draw, show };
}
