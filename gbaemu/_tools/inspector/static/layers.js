// The tab of layers: which are shown, and in what order.

import { choice, toggle } from "./controls.js";
import { HEIGHT, WIDTH, html, layerName } from "./dom.js";

// Within so many columns of its middle, the slider snaps to the whole picture.
const WIPE_SNAP = 8;

function layerRow(store, { name, text, usable }, index) {
  const thumbnail = html("canvas.thumbnail.clear", { width: WIDTH, height: HEIGHT });
  const element = html(
    "fieldset.layer",
    { "data-layer": name, disabled: !usable },
    thumbnail,
    html("div", {}, toggle(store, `${name}.show`, layerName(name)), html(".hint", {}, text)),
    choice(store, `${name}.priority`, `${layerName(name)} priority`, ["0", "1", "2", "3"]),
  );
  let painted = null;
  store.watch(() => {
    element.toggleAttribute("data-off", !store.value(`${name}.show`));
    if (painted === store.pictures.sheet) return;
    painted = store.pictures.sheet;
    const pen = thumbnail.getContext("2d");
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    pen.drawImage(painted, 0, -index * HEIGHT);
  });
  return element;
}

function wipeSlider(store) {
  const input = html("input", {
    type: "range",
    min: -WIDTH,
    max: WIDTH,
    "aria-label": "Backgrounds only to sprites only",
    oninput: () => store.ask({ wipe: Math.abs(input.value) < WIPE_SNAP ? 0 : input.valueAsNumber }),
  });
  store.watch(() => (input.value = store.request.wipe));
  return html(".wipe", {}, "Backgrounds only", input, "Sprites only");
}

export function layersPanel(store) {
  const heading = html(".caption.ends", {}, html("span", {}, "Layer"), "Priority: 0 is in front");
  const rows = store.view.panel.layers.map((layer, index) => layerRow(store, layer, index));
  return { content: [html(".layers", {}, heading, rows), wipeSlider(store)] };
}
