// Why the selected pixel has its colour: the layers from the front, and then the verdict.

import { html, layerName } from "./dom.js";

const VERDICT = { window: "Window", order: "Order", effect: "Effect", note: "Note", blank: "Blank" };
const LOUPE = 9; // pixels across

function swatch(color) {
  const element = html("span.swatch", { "data-empty": !color });
  if (color) element.style.background = color;
  return element;
}

/** A section without a title is one more sprite under the pixel. */
function card({ title, lines, color }, { order }) {
  const isLayer = !(title in VERDICT);
  const layer = title || "obj";
  const place = order.indexOf(title);
  const name = isLayer ? layerName(layer) : VERDICT[title];
  return html(
    ".card",
    { "data-section": title, "data-winner": place === 0, "data-idle": isLayer && place < 0 },
    html(
      ".who",
      {},
      html("span.name", { "data-layer": isLayer && layer }, title ? name : "also"),
      (isLayer || color) && swatch(color),
    ),
    html(".lines", {}, lines.map((line) => html("div", {}, line))),
  );
}

/** Layers with nothing to say share one line. */
function silentLayers(sections) {
  const names = sections.map(({ title, lines }) => `${layerName(title)}: ${lines[0]}`);
  return sections.length > 0 && html(".hint", {}, names.join(" · "));
}

function columns(report) {
  const rank = ({ title }) => {
    const place = report.order.indexOf(title);
    return place < 0 ? report.order.length : place;
  };
  const isSilent = ({ title, lines }) => title && lines.length === 1 && !report.order.includes(title);
  const layers = report.sections.filter(({ title }) => !(title in VERDICT));
  const spoken = layers.filter((section) => !isSilent(section)).sort((a, b) => rank(a) - rank(b));
  const verdict = report.sections.filter(({ title }) => title in VERDICT);
  const cards = (sections) => sections.map((section) => card(section, report));
  return [
    html(".cards", {}, cards(spoken), silentLayers(layers.filter(isSilent))),
    html(".cards", {}, cards(verdict)),
  ];
}

export function reportView(store) {
  const loupe = html("canvas", { width: LOUPE, height: LOUPE });
  const headline = html(".headline", { "aria-live": "polite" });
  const body = html(".columns");
  let shown = null;
  store.watch(() => {
    const { report } = store.view;
    const pen = loupe.getContext("2d");
    const reach = (LOUPE - 1) / 2;
    pen.clearRect(0, 0, LOUPE, LOUPE);
    pen.drawImage(store.pictures.screen, reach - store.request.x, reach - store.request.y);
    if (report === shown) return;
    shown = report;
    headline.replaceChildren(swatch(report.color), report.headline);
    body.replaceChildren(...columns(report));
  });
  return html(".report", {}, html(".row", {}, html(".loupe", {}, loupe), headline), body);
}
