// The browser's half of notebook_view.py. The keys are those of the window.
const KEYS = {
  x: "A", z: "B", a: "L", s: "R", enter: "START", backspace: "SELECT",
  arrowup: "UP", arrowdown: "DOWN", arrowleft: "LEFT", arrowright: "RIGHT",
};
const TOGGLES = { p: "paused", t: "manual" };

function render({ model, el }) {
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const picture = add(el, "img", {
    className: "gbaemu-show", tabIndex: 0, alt: "The console's screen",
    width: 240 * model.get("scale"),
  });
  picture.style.cssText = "image-rendering: pixelated; aspect-ratio: 3 / 2; max-width: 100%";
  picture.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes X for "cut the cell"
  const bar = add(el, "div");
  for (const [textContent, toggle] of [["Pause", "paused"], ["Take the controls", "manual"]]) {
    const onclick = () => { model.send({ toggle }); picture.focus(); };
    add(bar, "button", { textContent, onclick }).style.marginRight = "0.5em";
  }
  const status = add(bar, "span");

  const held = new Set();
  const report = () => model.send({ buttons: [...held].join("+") });
  picture.onkeydown = picture.onkeyup = (event) => {
    const key = event.key.toLowerCase(), down = event.type === "keydown";
    if (!(key in KEYS || key in TOGGLES)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (key in KEYS) {
      held[down ? "add" : "delete"](KEYS[key]);
      report();
    } else if (down) {
      model.send({ toggle: TOGGLES[key] });
    }
  };
  picture.onblur = () => { held.clear(); report(); };

  const draw = () => {
    if (!model.get("png")?.byteLength) return;
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([model.get("png")], { type: "image/png" }));
  };
  const label = () => {
    status.textContent = model.get("status");
    bar.hidden = !model.get("live");
  };
  model.on("change:png", draw);
  model.on("change:status", label);
  model.on("change:live", label);
  draw();
  label();
}

export default { render };
