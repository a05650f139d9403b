// What random_walk.py sees of the app. It is loaded before the app's own scripts.

{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isVisible = (node) => (node.type === "hidden" ? node.parentElement : node).checkVisibility({ visibilityProperty: true });
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  let [sent, answered] = [0, 0];
  function count(answer) {
    sent++;
    answer.catch(() => {}).then(() => answered++);
  }

  const [send, decode] = [window.fetch, Image.prototype.decode];
  window.fetch = (address, ...rest) => {
    const reply = send(address, ...rest);
    if (String(address).includes("component_server")) count(reply.then((one) => one.clone().text()));
    return reply;
  };
  Image.prototype.decode = function () {
    const decoded = decode.call(this); // a dialog that shows a picture waits for it
    count(decoded);
    return decoded;
  };

  // If the button that was aimed at has moved away meanwhile, the clicks reach nothing.
  let [aim, hasMissed] = [null, false];
  function intercept(event) {
    if (aim) [aim, hasMissed] = [null, !aim.contains(event.target)];
    if (!hasMissed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  for (const type of ["pointerdown", "mousedown", "click"]) addEventListener(type, intercept, { capture: true });

  /** The page's words are a line to an element, and each emphasised letter is followed by a digit. */
  function wordsIn(area) {
    const marked = (run) => {
      const bits = ["big", "bold", "italic"].map((name) => +run.classList.contains(name));
      return run.textContent.replace(/\S/gu, `$&${" ₁₂₃₄₅₆₇"[parseInt(bits.join(""), 2)].trim()}`);
    };
    return [...area.children].map((line) => [...line.children].map(marked).join("")).join("\n");
  }

  function valueOf(control) {
    if (control.isContentEditable) return wordsIn(control);
    if (control.type === "radio") return control.closest(".layouts").querySelector(":checked").value;
    return control.type === "checkbox" ? String(control.checked) : control.value;
  }

  window.walk = {
    /** The visible match that lies `share` of the way through them all. */
    pick(selector, share, text, takesFocus) {
      const found = all(selector).filter((one) => isVisible(one) && (!text || one.textContent.trim() === text));
      const node = found[Math.floor(share * found.length)];
      if (takesFocus) (node?.querySelector("input") ?? node)?.focus();
      return node;
    },

    /** Scroll to a button, and give a point at which a click lands on it. */
    reach(button) {
      button.scrollIntoView({ block: "nearest", inline: "nearest" });
      const { x, y, width, height } = button.getBoundingClientRect();
      const point = [x + width / 2, y + height / 2];
      aim = button.contains(document.elementFromPoint(...point)) ? button : null;
      return aim && point;
    },

    /** A field's name, the place in the cast of whose it is, and what it shows. */
    read(node) {
      const control = node.querySelector("[data-field]") ?? node;
      return [control.dataset.field ?? "text", all(".member").indexOf(control.closest(".member")), valueOf(control)];
    },

    /** The screen, unfolded, once the app has had its answers and asks for no more, or after two seconds. */
    async look() {
      [aim, hasMissed] = [null, false];
      for (const folded of all("details:not([open])")) folded.open = true;
      for (let [known, tries] = [null, 100]; known !== sent && tries; tries--) {
        known = sent === answered && !(await navigator.locks.query()).held.length ? sent : null;
        await pause(20);
      }
      const dialog = document.querySelector("dialog[open]");
      return {
        status: (dialog ?? document.querySelector(".desk")).querySelector("[data-part=saved]")?.textContent,
        is_waiting: sent !== answered,
        is_choosing: Boolean(dialog?.querySelector("[aria-busy=true]")),
        has_dialog: Boolean(dialog),
        has_job: all(".job").some(isVisible),
        page: location.hash.slice(1),
        fields: all("[data-field], [data-part=text]").filter(isVisible).map(walk.read),
        // Of each thing in the Arrange dialog: whether it is pinned, and its edges in hundredths of the picture.
        boxes: Object.fromEntries(
          all(".arrange-boxes > button").map(({ value, style, classList }) => [value, [+classList.contains("pinned"), parseFloat(style.left), parseFloat(style.top)]]),
        ),
      };
    },
  };
}
