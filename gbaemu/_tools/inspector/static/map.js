// The tab of maps: a background's whole map with the screen's footprint, and its matrix.

import { buttons, hint, live, matrixTable, poseSliders, row, shownIf, toggle } from "./controls.js";
import { WIDTH, clamp, decimal, html, layerName } from "./dom.js";

const SIDE = 640; // of the canvas, which the style shrinks
const MARGIN = 1.2;
const RULED_LINES = 8;
const [FOOTPRINT_INK, LINE_INK, SHADE] = ["#fff", "#ffe14d", "#14151d80"];

const along = ([[x0, y0], [x1, y1]], share) => [x0 + (x1 - x0) * share, y0 + (y1 - y0) * share];

/** The middle and the width of the view, in texels. A map that repeats follows the screen. */
function framing({ size, wraps, paths, middle }, closeness) {
  const span = (MARGIN * Math.max(...size, WIDTH)) / closeness;
  if (!wraps && closeness <= 1) return [size.map((side) => side / 2), span];
  // A floor reaches the horizon, so frame only the lines that are near the middle one.
  const [x, y] = along(paths[middle], 0.5);
  const points = paths.filter(Boolean).map((path) => along(path, 0.5));
  const near = points.filter(([u, v]) => Math.hypot(u - x, v - y) < 0.8 * span);
  const between = (values) => (Math.min(...values) + Math.max(...values)) / 2;
  return [[0, 1].map((axis) => between(near.map((point) => point[axis]))), span];
}

function drawTerrain(pen, image, { size, wraps }, [x, y], span) {
  pen.imageSmoothingEnabled = span > SIDE / 2;
  pen.fillStyle = pen.createPattern(image, wraps ? "repeat" : "no-repeat");
  pen.fillRect(x - span / 2, y - span / 2, span, span);
  pen.strokeStyle = "#fff6";
  pen.setLineDash([6 * pen.lineWidth, 6 * pen.lineWidth]);
  pen.strokeRect(0, 0, ...size);
  pen.setLineDash([]);
}

function trace(points) {
  const path = new Path2D();
  points.forEach((point) => path.lineTo(...point));
  return path;
}

function drawFootprint(pen, { paths }, request, unit, ruled) {
  const stroke = (path, ink, width) => {
    for (const [style, extra] of [
      ["#0009", 2],
      [ink, 0],
    ]) {
      Object.assign(pen, { strokeStyle: style, lineWidth: (width + extra) * unit });
      pen.stroke(path);
    }
  };
  const shown = paths.filter(Boolean);
  const edge = trace([
    ...shown.map(([left]) => left),
    ...shown.map(([, right]) => right).reverse(),
  ]);
  edge.closePath();
  const around = new Path2D(edge);
  const corner = pen.getTransform().inverse().transformPoint({ x: 0, y: 0 });
  around.rect(corner.x, corner.y, SIDE * unit, SIDE * unit);
  pen.fillStyle = SHADE;
  pen.fill(around, "evenodd");
  Object.assign(pen, { strokeStyle: "#fff9", lineWidth: 1.5 * unit });
  paths.forEach(
    (path, line) => ruled && path && line % RULED_LINES === 0 && pen.stroke(trace(path)),
  );
  stroke(edge, FOOTPRINT_INK, 4);

  const path = paths[request.y];
  if (!path) return;
  if (ruled) stroke(trace(path), LINE_INK, 5);
  const dot = new Path2D();
  dot.arc(...along(path, request.x / (WIDTH - 1)), 8 * unit, 0, 2 * Math.PI);
  stroke(dot, LINE_INK, 4);
}

/** With `ruled`, it also shows the paths of the selected line and of every eighth. */
export function mapFigure(store, { ruled = false } = {}) {
  const canvas = html("canvas.clear", { width: SIDE, height: SIDE });
  let closeness = 1;
  const draw = () => {
    const { panel } = store.view;
    const [centre, span] = framing(panel, closeness);
    const pen = canvas.getContext("2d");
    const unit = span / SIDE;
    pen.resetTransform();
    pen.clearRect(0, 0, SIDE, SIDE);
    pen.scale(1 / unit, 1 / unit);
    pen.translate(span / 2 - centre[0], span / 2 - centre[1]);
    Object.assign(pen, { lineWidth: 2 * unit, lineJoin: "round" });
    drawTerrain(pen, store.pictures.sheet, panel, centre, span);
    drawFootprint(pen, panel, store.request, unit, ruled);
  };
  store.watch(draw);
  const zoom = (by, text, label) => {
    const onclick = () => {
      closeness = clamp(closeness * by, 1 / 8, 16);
      draw();
    };
    return html("button.button", { type: "button", "aria-label": label, onclick }, text);
  };
  const zooms = html(
    ".zooms",
    {},
    zoom(0.5, "−", "Show more of the map"),
    zoom(2, "+", "Look closer"),
  );
  return html(".figure.map", {}, canvas, zooms);
}

export function layerPicker(store) {
  const options = store.view.panel.layers.map((name) => [name, layerName(name)]);
  const current = () => store.view.panel.layer;
  return buttons(store, "Background", options, current, (layer) => store.ask({ layer }));
}

/** The selected line's matrix, and the texel at which it starts. */
export function lineNumbers(store) {
  return live(store, ".group", () => {
    const { matrix, start, paths, layer } = store.view.panel;
    const line = store.request.y;
    const text = paths[line]
      ? `Line ${line} starts at texel (${start?.map((value) => decimal(value)).join(", ")}).`
      : `${layerName(layer)} does not show on line ${line}.`;
    return [matrix && matrixTable(matrix), hint(text)];
  });
}

export const NO_BACKGROUND = "This frame's mode has no background.";

export function mapPanel(store) {
  const panel = () => store.view.panel;
  if (!panel().layer) return { content: [hint(NO_BACKGROUND)] };
  const wrap = toggle(store, () => `${panel().layer}.wrap`, "Wrap around");
  const content = [
    row(
      layerPicker(store),
      live(store, ".hint.grow", () => panel().text),
      shownIf(store, () => panel().kind === "affine", wrap),
    ),
    mapFigure(store),
    shownIf(
      store,
      () => panel().turns,
      html(
        ".group",
        {},
        poseSliders(store, () => panel().layer),
      ),
    ),
    shownIf(store, () => !panel().turns, hint("A text background scrolls, but has no matrix.")),
    lineNumbers(store),
  ];
  return {
    content,
    help: "The white frame on the map is the screen. Click a pixel to find its texel.",
  };
}
