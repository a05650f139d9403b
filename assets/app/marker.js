// A dialog in which the writer points at part of a picture: by box, by face or by brush.

import { make } from "./dom.js";

const INK = "#ffd23f";

/** Resolves with `{ box, member }`, or null. The box is in the picture's own pixels, and may be the `whole` picture. */
export function askForBox(source, question, { faces = [], members = [], whole = false } = {}) {
  return ask(source, question, ({ canvas, pen, sheet, controls, use, answer }) => {
    use.disabled = !whole;
    let box = [0, 0, canvas.width, canvas.height];
    const who = make("select", { "aria-label": "Who it is" }, ...members.map(({ name }) => make("option", {}, name)));
    if (members.length) controls.prepend(who);
    faces.forEach(([left, top, right, bottom], index) => {
      const [across, down] = [100 / canvas.width, 100 / canvas.height];
      const style = `left:${left * across}%;top:${top * down}%;width:${(right - left) * across}%;height:${(bottom - top) * down}%`;
      const onclick = () => answer({ box: faces[index] });
      sheet.append(make("button", { class: "face", style, onclick, "aria-label": `Face ${index + 1}` }));
    });
    return {
      drag([x0, y0], _last, [x, y]) {
        if (x === x0 || y === y0) return;
        box = [Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)];
        use.disabled = false;
        pen.clearRect(0, 0, canvas.width, canvas.height);
        pen.fillRect(x0, y0, x - x0, y - y0);
      },
      result: () => ({ box, member: members[who.selectedIndex] }),
    };
  });
}

/** Resolves with a picture that is white where the writer brushed and black elsewhere, or null. */
export function askForMask(source, question) {
  return ask(source, question, ({ canvas, pen }) => ({
    drag(_start, last, now) {
      Object.assign(pen, { lineWidth: canvas.width / 12, lineCap: "round" });
      pen.beginPath();
      pen.moveTo(...last);
      pen.lineTo(...now);
      pen.stroke();
    },
    result() {
      for (const [globalCompositeOperation, fillStyle] of [["source-in", "white"], ["destination-over", "black"]]) {
        Object.assign(pen, { globalCompositeOperation, fillStyle }).fillRect(0, 0, canvas.width, canvas.height);
      }
      return canvas.toDataURL();
    },
  }));
}

async function ask(source, question, makeTool) {
  const image = make("img", { src: source, alt: "" });
  await image.decode();
  const canvas = make("canvas", { width: image.naturalWidth, height: image.naturalHeight });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: INK, strokeStyle: INK });
  const sheet = make("div", { class: "sheet" }, image, canvas);
  const controls = make("div", { class: "row" });
  const dialog = make("dialog", { class: "widget marker", "aria-label": question }, make("p", {}, question), sheet, controls);
  document.querySelector(".gradio-container").append(dialog);

  const at = ({ offsetX, offsetY }) => [
    Math.min(Math.max(offsetX / canvas.clientWidth, 0), 1) * canvas.width,
    Math.min(Math.max(offsetY / canvas.clientHeight, 0), 1) * canvas.height,
  ];
  return new Promise((answer) => {
    const use = make("button", { class: "primary", onclick: () => answer(tool.result()) }, "Use this");
    const tool = makeTool({ canvas, pen, sheet, controls, use, answer });
    canvas.onpointerdown = (down) => {
      const start = at(down);
      let last = start;
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointermove = (move) => tool.drag(start, last, (last = at(move)));
      canvas.onpointerup = () => (canvas.onpointermove = null);
      tool.drag(start, start, start);
    };
    controls.append(make("button", { onclick: () => answer(null) }, "Cancel"), use);
    dialog.onclose = () => answer(null);
    dialog.showModal();
  }).finally(() => dialog.remove());
}
