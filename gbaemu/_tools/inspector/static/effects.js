// The tabs of blending and mosaic.

import {
  choice,
  dimmedUnless,
  group,
  hint,
  live,
  row,
  slider,
  tickTable,
  toggle,
} from "./controls.js";
import { LAYERS, layerName } from "./dom.js";

const [NO_EFFECT, ALPHA, BRIGHTEN, DARKEN] = [0, 1, 2, 3];
const TARGETS = [...LAYERS, "backdrop"];
const FULL_WEIGHT = 16;

function blendAdvice(store) {
  const effect = store.value("effect");
  const has = (side) => TARGETS.some((name) => store.value(`${side}.${name}`));
  if (effect === NO_EFFECT) return "No effect is chosen, so only blended sprites mix.";
  if (!has("first")) return "Tick a first target: the effect needs one in front.";
  if (effect === ALPHA && !has("second")) return "Tick a second target to mix it with.";
  return {
    [ALPHA]: "A first target in front mixes with a second target directly behind it.",
    [BRIGHTEN]: "A first target in front moves towards white.",
    [DARKEN]: "A first target in front moves towards black.",
  }[effect];
}

export function blendingPanel(store) {
  const format = (value) => `${Math.min(value, FULL_WEIGHT)}/${FULL_WEIGHT}`;
  const weight = (key) => slider(store, key, key.toUpperCase(), { max: FULL_WEIGHT, format });
  const targets = [
    ["first", "First target"],
    ["second", "Second target"],
  ];
  const fades = () => store.value("effect") >= BRIGHTEN;
  const content = [
    group(
      "Effect",
      row(choice(store, "effect", "Effect", ["None", "Alpha", "Brighten", "Darken"])),
    ),
    tickTable(store, targets, TARGETS),
    live(store, ".hint", () => blendAdvice(store)),
    group("Alpha: front × EVA + behind × EVB, up to 31", weight("eva"), weight("evb")),
    dimmedUnless(store, fades, group("Brighten and darken", weight("evy"))),
  ];
  return { content, help: "Click a pixel to see its sums below." };
}

export function mosaicPanel(store) {
  const format = (value) => `${value + 1} px`;
  const sizes = (kind, title) =>
    ["width", "height"].map((side) =>
      slider(store, `mosaic.${kind}_${side}`, `${title} ${side}`, { max: 15, format }),
    );
  const switches = LAYERS.map((name) => toggle(store, `${name}.mosaic`, layerName(name)));
  const used = (names) => () => names.some((name) => store.value(`${name}.mosaic`) !== 0);
  const content = [
    group("Layers that use mosaic", row(...switches)),
    hint("The sizes apply only to these. Each block repeats its top left pixel."),
    dimmedUnless(
      store,
      used(LAYERS.slice(0, 4)),
      group("Blocks of backgrounds", sizes("bg", "BG")),
    ),
    dimmedUnless(store, used(["obj"]), group("Blocks of sprites", sizes("obj", "Sprite"))),
  ];
  return { content };
}
