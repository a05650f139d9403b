// The open page's picture: painting it, its earlier versions, its prompt and its alt text.

import { arrangeTools } from "./arrange.js";
import { chooseFiles, fill, make, showJob } from "./dom.js";
import { bind } from "./fields.js";
import { askForBox, askForMask } from "./marker.js";
import { sceneEditor } from "./scene.js";

const FOLDER = "fairycraft-picture-folder";
const MISSING = "This picture's file is missing or damaged. Put it back in the book's folder, or paint again.";

export function picturePanel({ parts, act, upload, news }) {
  let shown = null; // the view that was last drawn
  let search = null; // the job that is looking through the writer's folder
  const onPage = () => [shown.page.id];
  const scene = sceneEditor({ parts, onPage });
  const arranging = arrangeTools({ beside: parts.paint, news, refresh: () => act("view") });
  const showPrompt = bind(parts.prompt, "page", "prompt", onPage);
  const showAlt = bind(parts.alt, "picture", "alt", () => [shown.page.id, shown.page.picture?.file ?? ""]);

  parts.paint.onclick = () => act("paint", { variations: 1 });
  parts.variations.onclick = () => act("paint", { variations: 4 });
  parts.keep.onclick = () => act("keep_picture", { file: shown.page.picture.file });
  parts.restyle.onclick = () => act("restyle");
  parts.likenesses.onclick = () => act("give_likenesses", { boxes: {} });
  parts.oddPage.onclick = () => act("find_odd_page");
  parts.chooseMatching.onclick = () => act("choose_matching");
  parts.paintAll.onclick = () => act("paint_all", { outdated: false });
  parts.paintOutdated.onclick = () => act("paint_all", { outdated: true });
  parts.stopPainting.onclick = () => act("stop", { lane: "painting" });
  parts.plan.onclick = () => act("plan");

  parts.upload.onclick = async () => {
    const page = shown.page.id; // it may be turned while the file is on its way
    for (const file of await chooseFiles(false)) {
      const sent = await upload(file).catch(() => news.complain(new Error(`${file.name} did not arrive. Choose it again.`)));
      if (sent) act("add_upload", { page, path: sent.path });
    }
  };
  parts.erase.onclick = () => {
    if (confirm("Erase this picture for good? Undo does not bring it back.")) act("erase", { file: shown.page.picture.file });
  };
  parts.among.value = localStorage.getItem(FOLDER) ?? "";
  parts.findMatches.onclick = async () => {
    localStorage.setItem(FOLDER, parts.among.value);
    search = await act("find_matches", { among: parts.among.value });
  };
  parts.retouch.onclick = async () => {
    const mask = await askForMask(shown.page.picture.address, "Brush over the part to paint again.");
    if (mask) act("retouch", { mask });
  };
  parts.lockFrom.onclick = async () => {
    const chosen = await pointAt(shown.cast);
    if (!chosen) return;
    const { id, name, locked } = shown.cast.find(({ id }) => id === chosen.member.id) ?? chosen.member;
    const question = `Lock ${name} from this picture instead? ${name}'s photos, and all that was learned from them, are deleted.`;
    if (!locked || confirm(question)) act("lock_from_picture", { member: id, box: chosen.box });
  };
  parts.likenessBox.onclick = async () => {
    const chosen = await pointAt(shown.cast.filter(({ locked }) => locked));
    if (chosen) act("give_likenesses", { boxes: { [chosen.member.id]: chosen.box } });
  };

  function pointAt(members) {
    const question = "Drag a box around a person's face, or the whole of an animal or thing, and say who it is.";
    return askForBox(shown.page.picture.address, question, { members });
  }

  function drawTools({ page, jobs, cast, can_retouch: canRetouch, can_give_likenesses: canGiveLikenesses }) {
    parts.erase.hidden = !page.picture;
    parts.restyle.hidden = !page.picture?.whole;
    parts.lockFrom.hidden = parts.restyle.hidden || cast.length === 0;
    parts.retouch.hidden = !page.picture || !canRetouch;
    parts.likenesses.hidden = parts.likenessBox.hidden = !page.picture || !canGiveLikenesses || !cast.some(({ locked }) => locked);
    const found = jobs.find((job) => job.id === search && job.subject === page.id)?.result ?? [];
    const isNew = found.length > 0 && parts.matches.childElementCount === 0;
    fill(parts.matches, found, ({ path, name, thumbnail }) =>
      make("button", { onclick: () => act("add_match", { path }), title: name }, make("img", { src: thumbnail, alt: name })),
    );
    if (isNew) parts.matches.scrollIntoView({ block: "nearest" });
  }

  function draw(view) {
    const { page, jobs, style } = (shown = view);
    drawTools(view);
    const { picture } = page;
    fill(parts.picture, [picture], () =>
      picture?.whole
        ? make("img", { src: picture.address, alt: picture.alt })
        : make("p", { class: "empty" }, picture ? MISSING : "No picture yet."),
    );
    parts.caption.textContent = picture?.label ?? "";
    parts.outdated.hidden = !picture?.outdated;
    parts.paint.textContent = picture ? "Paint again" : "Paint this page";
    const own = (page.own_prompt && "prompt") || (page.own_scene && "changes");
    parts.plan.textContent = own ? `Discard my ${own} and plan from the page` : "Plan from the page";
    scene.draw(view);
    arranging.draw(page.id, picture?.file);
    parts.who.textContent = [page.characters.join(", "), `Style: ${style}`].filter(Boolean).join(" · ");
    parts.paintOutdated.hidden = !view.outdated;
    parts.paintOutdated.textContent = `Repaint ${view.outdated} out of date`;
    parts.altRow.hidden = !picture;
    showPrompt(page.prompt);
    showAlt(picture?.alt ?? "");
    fill(parts.alternatives, page.alternatives.length > 1 ? page.alternatives : [], ({ file, thumbnail, chosen }, n) =>
      make(
        "button",
        { onclick: () => act("choose_picture", { file }), "aria-pressed": chosen },
        make("img", { src: thumbnail, alt: `Picture ${n + 1}` }),
      ),
    );
    showJob(parts.paintingJob, jobs.find((job) => job.lane === "painting" && !job.finished));
  }

  return { draw };
}
