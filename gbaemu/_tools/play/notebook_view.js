// The browser's half of notebook_view.py. The keys are those of the window.
const KEYS = {
  x: "A", z: "B", a: "L", s: "R", enter: "START", backspace: "SELECT",
  arrowup: "UP", arrowdown: "DOWN", arrowleft: "LEFT", arrowright: "RIGHT",
};
const TOGGLES = { p: "paused", t: "manual" };

// A widget's own messages wait for the running cell, which is the very one that is being watched.
// Those of a comm that we open on a subshell (Jupyter's JEP 91) are handled at once.
function connect(model) {
  const kernel = model.widget_manager?.kernel;
  if (!kernel?.supportsSubshells) return { send: (content) => model.send(content), close() {} };
  const unique = () => `gbaemu-${Math.random()}`;
  const comm_id = unique();
  const post = (subshell_id, msg_type, content) => kernel.sendShellMessage({
    channel: "shell", parent_header: {}, metadata: {}, buffers: [],
    content: { comm_id, data: {}, ...content },
    header: {
      subshell_id, msg_type, msg_id: unique(), session: kernel.clientId,
      username: kernel.username, date: new Date().toISOString(), version: "5.4",
    },
  });
  const open = async () => {
    const { subshell_id } = (await kernel.requestCreateSubshell({}).done).content;
    post(subshell_id, "comm_open", { target_name: model.get("target") });
    return subshell_id;
  };
  let subshell;
  return {
    send: async (data) => post(await (subshell ??= open()), "comm_msg", { data }),
    close() {
      subshell?.then(async (subshell_id) => {
        await post(subshell_id, "comm_close").done;
        kernel.requestDeleteSubshell({ subshell_id });
      });
      subshell = undefined;
    },
  };
}

function render({ model, el }) {
  const connection = connect(model);
  const send = (content) => model.get("live") && connection.send(content);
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
    const onclick = () => { send({ toggle }); picture.focus(); };
    add(bar, "button", { textContent, onclick }).style.marginRight = "0.5em";
  }
  const status = add(bar, "span");

  const held = new Set();
  const report = () => send({ buttons: [...held].join("+") });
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
      send({ toggle: TOGGLES[key] });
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
    if (bar.hidden) connection.close();
  };
  model.on("change:png", draw);
  model.on("change:status", label);
  model.on("change:live", label);
  draw();
  label();
  return connection.close;
}

export default { render };
