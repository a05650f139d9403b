import { call, chooseFiles, fill, ignoreDoubleClicks, inTurn, isShown, keepFresh, make, onShown, openBook, partsOf, reveal, showJob } from "./dom.js";
import { drafts } from "./drafts.js";
import { bind, freshView, showSaving } from "./fields.js";
import { askForBox } from "./marker.js";
import { newsOf } from "./news.js";
import { makePicker } from "./picker.js";
import { offerRenaming } from "./replacing.js";
import { undoButtons } from "./undo.js";

const KINDS = ["person", "animal", "thing"];

const nameIn = (input) => input.value.trim().replace(/\s+/g, " ");

export function start(element, server, upload) {
  const parts = partsOf(element);
  const news = newsOf(parts);
  const { complain } = news;
  const ask = (name, args) => call(server, name, { book: openBook(), ...args });
  let studying = null; // shown like a job while photos are looked at
  let stops = 0; // work that sees this change has been stopped
  const cards = []; // for each member's form, what shows the saved values in it
  const picking = new Set(); // the ids of those whose picker is open
  let groups = null; // of the picker's controls
  const queue = inTurn(complain);
  const seeNames = offerRenaming(parts.renamed, server, () => refresh());
  const showSteps = undoButtons(element, parts, travel);

  function act(name, args) {
    news.clear();
    return queue(async () => {
      await drafts.flush();
      const result = await ask(name, args);
      drafts.changes++;
      await refresh();
      return { result };
    });
  }

  async function travel(direction) {
    const changed = await act(direction);
    reveal(parts.members.querySelector(`[data-id="${changed?.result}"]`));
  }

  /** The photo with a box around the character. The writer is asked unless there is just one face. */
  async function study(file, member, kind, isStopped) {
    studying = { status: `Looking at ${file.name}` };
    const { image, faces } = await ask("study", { path: (await upload(file)).path, kind });
    if (isStopped()) return null;
    if (faces.length === 1) return { name: file.name, image, box: faces[0] };
    const question =
      kind !== "person" ? `Drag a box around ${member}, or use the whole photo.`
      : faces.length ? `Which is ${member}? Click the face, or drag a box around it.`
      : `No face was found in ${file.name}. Drag a box around ${member}'s face.`;
    const chosen = await askForBox(image, question, { faces, whole: kind !== "person" });
    if (!chosen) news.tell(`${file.name} was left out.`);
    return chosen && { name: file.name, image, box: chosen.box };
  }

  async function lock({ id, name: member }, files, kind, mostPhotos, isLocked) {
    if (files.length > mostPhotos) return complain(new Error(`Choose up to ${mostPhotos} photos.`));
    if (files.length && isLocked && !confirm(`Replace ${member}'s photos? The old ones, and all that was learned from them, are deleted.`)) return;
    const [photos, stopsBefore] = [[], stops];
    const isStopped = () => stops !== stopsBefore;
    for (const file of files) {
      photos.push(await study(file, member, kind, isStopped).catch((error) => news.tell(error.message)));
      if (isStopped()) return;
    }
    studying = null;
    if (photos.some(Boolean)) act("lock", { member: id, photos: photos.filter(Boolean) });
  }

  function drawMember({ id, name, portrait, preview, approvable, approved, cutout, learned, canApprove, canLearn, mostPhotos }, index) {
    const controls = {
      name: make("input"),
      aliases: make("input"),
      kind: make("select", {}, ...KINDS.map((one) => make("option", {}, one))),
      description: make("input", { placeholder: "Such as: a girl with red hair" }),
    };
    const ids = () => [id];
    // Half a name could be someone else's, so a name is sent when it is finished.
    const shows = Object.entries(controls).map(([key, control]) => [key, bind(control, "character", key, ids, { held: key === "name" })]);
    const picker = makePicker({ groups, ids, portrait, cutout, draw: (chosen) => ask("drawing", { member: id, chosen }) });
    picker.element.open = picking.has(id);
    picker.element.addEventListener("toggle", () => picking[picker.element.open ? "add" : "delete"](id));
    cards[index] = (member) => {
      if (member.id !== id) return; // the form is someone else's until it is drawn again
      for (const [key, show] of shows) show(key === "aliases" ? member.aliases.join(", ") : member[key]);
      picker.show(member);
    };
    controls.kind.onchange = controls.description.onchange = () => portrait && !approved && act("preview", { member: id });

    const field = (label, control) => make("label", { class: "field" }, label, control);
    const button = (label, onclick, look) => make("button", { type: "button", class: look, onclick }, label);
    const called = () => nameIn(controls.name) || name;
    const choosePhotos = async () => lock({ id, name: called() }, await chooseFiles(true), controls.kind.value, mostPhotos, Boolean(portrait));
    const unlock = () => confirm(`Delete ${called()}'s photos, and all that was learned from them?`) && act("unlock", { member: id });
    const remove = () => {
      const lost = portrait ? ` ${called()}'s photos, and all that was learned from them, are deleted for good.` : "";
      if (confirm(`Remove ${called()} from the cast?${lost}`)) act("dismiss", { member: id });
    };
    const learn = () => (!approved || confirm(`Learning replaces the portrait of ${called()} that you approved. Go on?`)) && act("learn", { member: id });
    const approval = () => [
      make(
        "p",
        { class: "hint" },
        approved ? "Pages are painted from this portrait, in place of the photos."
        : approvable ? "Is this a good likeness? Approve it, and every page is painted from it."
        : "Paint a portrait in the book's style. Once you approve it, every page is painted from it.",
      ),
      make(
        "div",
        { class: "row" },
        approvable && button(approved ? "Use the photos instead" : "Approve portrait", () => act("approve", { member: id, preview: approved ? null : approvable })),
        !approved && button(approvable ? "Paint another" : "Paint a portrait", () => act("preview", { member: id })),
      ),
    ];
    return make(
      "form",
      { class: "member", "data-id": id, "aria-label": name, onsubmit: () => false },
      make(
        "div",
        { class: "faces" },
        preview ? make("img", { src: preview, alt: "As painted" }) : picker.thumbnail,
        portrait && make("img", { src: portrait, alt: "Locked likeness" }),
      ),
      make(
        "div",
        { class: "facts" },
        ...(portrait && canApprove ? approval() : []),
        field("Name", controls.name),
        field("Also called", controls.aliases),
        field("Kind", controls.kind),
        field("Looks like", controls.description),
        make(
          "div",
          { class: "row" },
          button(portrait ? "Change photos" : "Lock from photos", choosePhotos, portrait ? null : "primary"),
          portrait && canLearn && button(learned ? "Learn again" : "Learn deeply", learn),
          portrait && button("Unlock", unlock),
          button("Remove", remove),
        ),
      ),
      picker.element,
    );
  }

  function draw({ members, can_approve: canApprove, can_learn: canLearn, most_photos: mostPhotos, jobs, ...steps }) {
    showSteps(steps);
    const running = jobs.find((job) => !job.finished);
    news.report(jobs);
    showJob(parts.job, running ?? studying);
    seeNames(members);
    parts.empty.hidden = members.length > 0;
    if (drafts.status === "Saved") drawMembers(members, { canApprove, canLearn, mostPhotos });
    return Boolean(running);
  }

  function drawMembers(members, shared) {
    const isTyping = parts.members.contains(document.activeElement) && document.activeElement.matches("input, select");
    if (!isTyping && !parts.members.matches(":active")) {
      const forms = members.map(({ id, name, portrait, preview, approvable, approved, cutout, learned }) => ({ id, name, portrait, preview, approvable, approved, cutout, learned, ...shared }));
      fill(parts.members, forms, drawMember);
    }
    members.forEach((member, n) => cards[n]?.(member));
  }

  async function load() {
    groups ??= await ask("controls");
    const view = await freshView(() => ask("view"));
    return !view || draw(view);
  }

  // The desk and the command line change the cast too.
  const refresh = keepFresh(() => isShown(element) && news.trying(load), 1000);
  onShown(element, refresh);
  drafts.addEventListener("saved", refresh);
  ignoreDoubleClicks(element);
  showSaving(element, parts.saving, news);

  parts.add.onclick = async () => {
    const name = parts.name.value;
    if ((await act("add", { name })) && parts.name.value === name) parts.name.value = ""; // the next name may have been begun
  };
  parts.name.onkeydown = (event) => event.key !== "Enter" || parts.add.click();
  parts.discover.onclick = () => act("discover");
  parts.stop.onclick = () => {
    stops++;
    studying = null;
    ask("stop").then(refresh, complain);
  };
  ask("elsewhere").then((others) => {
    parts.elsewhere.hidden = parts.bring.hidden = others.length === 0;
    fill(parts.elsewhere, others, ({ name, title }) => make("option", {}, `${name} (${title || "Untitled"})`));
    parts.bring.onclick = () => {
      const { source, member } = others[parts.elsewhere.selectedIndex];
      act("bring", { source, member });
    };
  }, complain);
}
