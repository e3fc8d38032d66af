// Controls that are bound to a key of the store. A key may be a function, if it follows a selection.

import { decimal, html, layerName } from "./dom.js";

const keyOf = (key) => (typeof key === "function" ? key() : key);

/** Keep the marks that the style uses to tell the user's values from the game's. */
function bind(store, key, element, update) {
  store.watch(() => {
    const name = keyOf(key);
    element.dataset.key = name;
    element.toggleAttribute("data-edited", store.isEdited(name));
    element.toggleAttribute("data-varies", store.varies(name) && !store.isEdited(name));
    update(store.value(name));
  });
  return element;
}

/** A switch, or with `look: "tick"` a box that has its label only for screen readers. */
export function toggle(store, key, label, { look = "switch", also = () => ({}) } = {}) {
  const input = html("input", {
    type: "checkbox",
    "aria-label": label,
    onchange: () => store.edit({ ...also(input.checked), [keyOf(key)]: Number(input.checked) }),
  });
  const element = html(`label.${look}`, {}, input, look === "switch" && html("span", {}, label));
  return bind(store, key, element, (value) => {
    input.checked = Boolean(value);
    input.indeterminate = value === null;
  });
}

/** A row of buttons, of which `current()` is pressed. `options` holds [value, text]. */
export function buttons(store, label, options, current, choose) {
  const all = options.map(([value, text]) =>
    html("button", { type: "button", onclick: () => choose(value) }, text),
  );
  store.watch(() =>
    all.forEach((button, i) => button.setAttribute("aria-pressed", options[i][0] === current())),
  );
  return html(".choice", { role: "group", "aria-label": label }, all);
}

/** Buttons for the values 0, 1, ... of a key. A second click gives the choice back to the game. */
export function choice(store, key, label, texts) {
  const choose = (value) => {
    const again = store.request.edits[keyOf(key)] === value;
    store.edit({ [keyOf(key)]: again ? undefined : value });
  };
  const current = () => store.value(keyOf(key));
  return bind(store, key, buttons(store, label, [...texts.entries()], current, choose), () => {});
}

/** `toValue` and `toPosition` convert between the slider's track and the key's value. */
export function slider(store, key, label, options) {
  const {
    min = 0,
    max,
    step = 1,
    format = String,
    toValue = Number,
    toPosition = Number,
  } = options;
  const set = (value) => store.edit({ [keyOf(key)]: value });
  const oninput = () => set(toValue(input.valueAsNumber));
  const input = html("input", { type: "range", min, max, step, "aria-label": label, oninput });
  const output = html("output");
  const title = "Back to the game's value";
  const undo = html("button.undo", { type: "button", title, onclick: () => set(undefined) }, "↺");
  const element = html(".slider", {}, html("span", {}, label), input, output, undo);
  return bind(store, key, element, (value) => {
    if (value == null) return;
    input.value = toPosition(value);
    output.textContent = format(value);
  });
}

/** The angle and zoom of a background or a matrix slot. */
export function poseSliders(store, owner) {
  return [
    slider(store, () => `${owner()}.angle`, "Angle", {
      min: -180,
      max: 180,
      format: (angle) => `${Math.round(angle)}°`,
    }),
    slider(store, () => `${owner()}.zoom`, "Scale", {
      min: -3,
      max: 3,
      step: 0.05,
      format: (zoom) => `${decimal(zoom)}×`,
      toValue: (position) => 2 ** position,
      toPosition: Math.log2,
    }),
  ];
}

export const layerLabel = (name) => html("span.name", { "data-layer": name }, layerName(name));

/** A box for each key "row.column". `rows` holds [name, text, heading element]. */
export function tickTable(store, rows, columns) {
  const tick = (name, text, column) =>
    toggle(store, `${name}.${column}`, `${text}: ${layerName(column)}`, { look: "tick" });
  return html(
    ".ticks",
    {},
    html("span"),
    columns.map(layerLabel),
    rows.flatMap(([name, text, heading]) => [
      heading ?? html("span", {}, text),
      ...columns.map((column) => tick(name, text, column)),
    ]),
  );
}

/** An element whose children `content()` gives anew after each change. */
export function live(store, spec, content) {
  const element = html(spec);
  store.watch(() => element.replaceChildren(...[content()].flat().filter(Boolean)));
  return element;
}

export function shownIf(store, condition, element) {
  store.watch(() => (element.hidden = !condition()));
  return element;
}

/** Dim controls that do nothing at present. They still work. */
export function dimmedUnless(store, condition, element) {
  store.watch(() => element.toggleAttribute("data-idle", !condition()));
  return element;
}

export const row = (...children) => html(".row", {}, ...children);
export const group = (title, ...children) =>
  html(".group", {}, html(".caption", {}, title), ...children);
export const hint = (text) => html(".hint", {}, text);

/** PA to PD, each as the register holds it and in texels. */
export function matrixTable(parts) {
  const cell = (name, i) =>
    html("span", {}, html("i", {}, name), html("b", {}, `${parts[i]}`), decimal(parts[i] / 256));
  return html(".matrix", {}, ["PA", "PB", "PC", "PD"].map(cell));
}
