import { call, chooseFiles, fill, inTurn, keepFresh, make, newsOf, openBook, partsOf, showJob } from "./dom.js";
import { askForBox } from "./marker.js";

const KINDS = ["person", "animal", "thing"];

export function start(element, server, upload) {
  const parts = partsOf(element);
  const news = newsOf(parts);
  const complain = (error) => void (parts.problem.textContent = error.message);
  const ask = (name, args) => call(server, name, { book: openBook(), ...args });
  let studying = null; // shown like a job while photos are looked at
  let stops = 0; // work that sees this change has been stopped
  const queue = inTurn(complain);

  function act(name, args) {
    parts.problem.textContent = "";
    return queue(() => ask(name, args).then(() => (refresh(), true)));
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

  async function lock(member, kind, mostPhotos, isLocked) {
    const files = await chooseFiles(true);
    if (files.length > mostPhotos) return complain(new Error(`Choose up to ${mostPhotos} photos.`));
    if (files.length && isLocked && !confirm(`Replace ${member}'s photos? The old ones, and all that was learned from them, are deleted.`)) return;
    const [photos, stopsBefore] = [[], stops];
    const isStopped = () => stops !== stopsBefore;
    for (const file of files) {
      photos.push(await study(file, member, kind, isStopped).catch((error) => news.tell(error.message)));
      if (isStopped()) return;
    }
    studying = null;
    if (photos.some(Boolean)) act("lock", { member, photos: photos.filter(Boolean) });
  }

  function drawMember({ name, aliases, kind, description, portrait, preview, learned, canLearn, mostPhotos }) {
    let member = name;
    const field = (label, control) => make("label", { class: "field" }, label, control);
    const text = (key, value, placeholder) => make("input", { name: key, value, placeholder });
    const button = (label, onclick, look) => make("button", { type: "button", class: look, onclick }, label);
    const save = async ({ target }) => {
      const saved = await act("edit", { member, field: target.name, text: target.value });
      if (saved && target.name === "name") member = target.value.trim();
    };
    const unlock = () => confirm(`Delete ${member}'s photos, and all that was learned from them?`) && act("unlock", { member });
    const remove = () => {
      const lost = portrait ? "description, photos and all that was learned from them" : "description and other names";
      if (confirm(`Remove ${member} from the cast, and delete ${member}'s ${lost}?`)) act("dismiss", { member });
    };
    const form = make(
      "form",
      { class: "member", "aria-label": name, onchange: save, onsubmit: () => false },
      make(
        "div",
        { class: "faces" },
        preview && make("img", { src: preview, alt: "As painted" }),
        portrait ? make("img", { src: portrait, alt: "Locked likeness" }) : make("small", {}, "Not locked"),
      ),
      make(
        "div",
        { class: "facts" },
        field("Name", text("name", name)),
        field("Also called", text("aliases", aliases.join(", "))),
        field("Kind", make("select", { name: "kind" }, ...KINDS.map((one) => make("option", { selected: one === kind ? "" : null }, one)))),
        field("Looks like", text("description", description, "a girl with red hair and a green coat")),
        make(
          "div",
          { class: "row" },
          button(portrait ? "Change photos" : "Lock from photos", () => lock(member, form.elements.kind.value, mostPhotos, Boolean(portrait)), portrait ? null : "primary"),
          portrait && canLearn && button(learned ? "Learn again" : "Learn deeply", () => act("learn", { member })),
          portrait && button("Unlock", unlock),
          button("Remove", remove),
        ),
      ),
    );
    return form;
  }

  function draw({ members, can_learn: canLearn, most_photos: mostPhotos, jobs }) {
    const running = jobs.find((job) => !job.finished);
    news.report(jobs);
    showJob(parts.job, running ?? studying);
    parts.empty.hidden = members.length > 0;
    const isTyping = parts.members.contains(document.activeElement) && document.activeElement.matches("input, select");
    if (!isTyping && !parts.members.matches(":active")) {
      fill(parts.members, members.map((member) => ({ ...member, canLearn, mostPhotos })), drawMember);
    }
    return Boolean(running);
  }

  // The desk and the command line change the cast too.
  const refresh = keepFresh(async () => element.offsetParent && ask("view").then(draw, complain), 500);

  parts.add.onclick = async () => {
    if (await act("add", { member: parts.name.value })) parts.name.value = "";
  };
  parts.name.onkeydown = (event) => event.key !== "Enter" || parts.add.click();
  parts.discover.onclick = () => act("discover");
  parts.stop.onclick = () => {
    stops++;
    studying = null;
    act("stop");
  };
  ask("elsewhere").then((others) => {
    parts.elsewhere.hidden = parts.bring.hidden = others.length === 0;
    fill(parts.elsewhere, others, ({ member, title }) => make("option", {}, `${member} (${title || "Untitled"})`));
    parts.bring.onclick = () => {
      const { source, member } = others[parts.elsewhere.selectedIndex];
      act("bring", { source, member });
    };
  }, complain);
}
