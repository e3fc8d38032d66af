// The tab of windows: two rectangles to drag, and what each region lets through.

import { dimmedUnless, group, hint, live, shownIf, tickTable, toggle } from "./controls.js";
import { HEIGHT, LAYERS, WIDTH, clamp, html, paint, pixelAt } from "./dom.js";

const REGIONS = { win0: "Window 0", win1: "Window 1", objwin: "Sprite window", outside: "Outside" };
const RECTANGLES = ["win0", "win1"];
const MASK_BITS = [...LAYERS, "effects"];
const FIRST_PLACES = {
  win0: { left: 24, right: 112, top: 32, bottom: 104 },
  win1: { left: 128, right: 216, top: 56, bottom: 128 },
};
const AXES = [
  ["x", "left", "right", WIDTH],
  ["y", "top", "bottom", HEIGHT],
];
const GRIPS = [
  "left",
  "right",
  "top",
  "bottom",
  "left top",
  "right top",
  "left bottom",
  "right bottom",
];

const withPrefix = (prefix, values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`${prefix}.${name}`, value]));

/** A window's edges on the screen. Of one that wraps around, this is the part up to the border. */
function edgesOf(store, name) {
  const edges = {};
  for (const [, start, end, size] of AXES) {
    const [from, to] = [store.value(`${name}.${start}`), store.value(`${name}.${end}`)];
    edges[start] = Math.min(from, size);
    edges[end] = to < from ? size : Math.min(to, size);
  }
  return edges;
}

const isOn = (store, name) => store.value(`${name}.on`);
const anyIsOn = (store) => [...RECTANGLES, "objwin"].some((name) => isOn(store, name));

/** A window that the game does not use is mostly all zeros, and would only blank the screen. */
function firstUse(store, name) {
  if (store.view.values[`${name}.on`] || store.varies(`${name}.on`)) return {};
  const open = (region) =>
    MASK_BITS.some((bit) => store.value(`${region}.${bit}`))
      ? {}
      : withPrefix(region, Object.fromEntries(MASK_BITS.map((bit) => [bit, 1])));
  const edges = RECTANGLES.includes(name) && edgesOf(store, name);
  const isEmpty = edges && (edges.left === edges.right || edges.top === edges.bottom);
  return {
    ...open(name),
    ...(anyIsOn(store) ? {} : open("outside")),
    ...(isEmpty ? withPrefix(name, FIRST_PLACES[name]) : {}),
  };
}

function windowBox(store, name) {
  const grips = GRIPS.map((edges) => html("span.grip", { "data-edges": edges }));
  const element = html(".window", { "data-region": name }, html("b", {}, name.at(-1)), grips);
  store.watch(() => {
    const { left, right, top, bottom } = edgesOf(store, name);
    const insets = [top / HEIGHT, 1 - right / WIDTH, 1 - bottom / HEIGHT, left / WIDTH];
    element.style.inset = insets.map((share) => `${100 * share}%`).join(" ");
  });
  return shownIf(store, () => isOn(store, name), element);
}

/** The edges after a drag by `by`: those in `held`, or without any, all four. */
function dragged(edges, held, by) {
  const result = {};
  for (const [axis, start, end, size] of AXES) {
    const [from, to] = [edges[start], edges[end]];
    if (!held) {
      const shift = clamp(by[axis], -from, size - to);
      Object.assign(result, { [start]: from + shift, [end]: to + shift });
    } else if (held.includes(start)) {
      result[start] = clamp(from + by[axis], 0, Math.max(to - 1, 0));
    } else if (held.includes(end)) {
      result[end] = clamp(to + by[axis], from + 1, size);
    }
  }
  return result;
}

function grabWindow(store, start, { target }) {
  const name = target.closest(".gi-window")?.dataset.region;
  if (!name) return null;
  const [edges, held] = [edgesOf(store, name), target.dataset.edges];
  if (!held) store.ask({ ...pixelAt(start), sprite: null });
  let moved = false;
  return (point) => {
    const by = { x: Math.round(point.x - start.x), y: Math.round(point.y - start.y) };
    moved ||= by.x !== 0 || by.y !== 0;
    if (moved) store.edit(withPrefix(name, dragged(edges, held, by)));
  };
}

function regionHeading(store, name) {
  const also = (on) => (on ? firstUse(store, name) : {});
  const label = REGIONS[name];
  const content = name === "outside" ? label : toggle(store, `${name}.on`, label, { also });
  return html("span.region", { "data-region": name }, content);
}

function extent(store, name) {
  const [left, right, top, bottom] = GRIPS.slice(0, 4).map((edge) =>
    store.value(`${name}.${edge}`),
  );
  const varies = GRIPS.slice(0, 4).some((edge) => store.varies(`${name}.${edge}`));
  const wraps = right < left || bottom < top;
  const notes = `${wraps ? ", wrapping around" : ""}${varies ? ` on line ${store.request.y}` : ""}`;
  return `${REGIONS[name]}: from (${left}, ${top}) up to (${right}, ${bottom})${notes}`;
}

export function windowsPanel(store) {
  const tint = html("canvas.tint");
  store.watch(() => paint(tint, store.pictures.sheet));
  const rows = Object.entries(REGIONS).map(([name, text]) => [
    name,
    text,
    regionHeading(store, name),
  ]);
  const extents = RECTANGLES.map((name) =>
    dimmedUnless(
      store,
      () => isOn(store, name),
      live(store, "div", () => extent(store, name)),
    ),
  );
  const advice = () =>
    anyIsOn(store)
      ? "Where regions overlap, the one that is higher in the table counts."
      : "No window is on, so every layer shows everywhere. Switch one on.";
  const content = [
    group("What each region lets through", tickTable(store, rows, MASK_BITS)),
    live(store, ".hint", advice),
    group("Where the regions are", html(".regions", {}, tint, html(".group", {}, extents))),
    hint("The sprite window has the shape of the sprites that are in window mode."),
  ];
  return {
    content,
    overlay: RECTANGLES.toReversed().map((name) => windowBox(store, name)),
    help: "Drag a window to move it, or its edges to resize it.",
    grab: (point, event) => grabWindow(store, point, event),
  };
}
