// Why the selected pixel has its colour: the layers from the front, and then the verdict.

import { html, layerName } from "./dom.js";

const VERDICT = {
  window: "Window",
  order: "Order",
  effect: "Effect",
  origin: "Origin",
  note: "Note",
  blank: "Blank",
};
const LOUPE = 9; // pixels across

function swatch(color) {
  const element = html("span.swatch");
  element.style.background = color;
  return element;
}

/** A section without a title is one more sprite under the pixel. */
function card({ title, lines, color }, { order }) {
  const layer = !(title in VERDICT) && (title || "obj");
  const name = layer ? layerName(layer) : VERDICT[title];
  return html(
    ".card",
    { "data-winner": title === order[0] },
    html(".who", {}, html("span.name", { "data-layer": layer }, name), color && swatch(color)),
    html(
      ".lines",
      {},
      lines.map((line) => html("div", {}, line)),
    ),
  );
}

/** The cards of the layers that show, from the front; of the verdict; and of the other layers. */
function sortedCards(report) {
  const place = ({ title }) => report.order.indexOf(title);
  const groups = [
    report.sections.filter((one) => place(one) >= 0).sort((a, b) => place(a) - place(b)),
    report.sections.filter(({ title }) => title in VERDICT),
    report.sections.filter((one) => place(one) < 0 && !(one.title in VERDICT)),
  ];
  return groups.map((sections) => sections.map((section) => card(section, report)));
}

export function reportView(store) {
  const loupe = html("canvas", { width: LOUPE, height: LOUPE });
  const headline = html(".headline", { "aria-live": "polite" });
  const lists = [html(".cards"), html(".cards"), html(".cards")];
  const [stack, verdict, others] = lists;
  const folded = html(
    "details",
    {},
    html("summary.hint", {}, "Layers that do not show here"),
    others,
  );
  const element = html(
    ".report",
    {},
    html(".row", {}, html(".loupe", {}, loupe), headline),
    html(".columns", {}, html(".group", {}, stack, folded), verdict),
  );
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
    sortedCards(report).forEach((cards, i) => lists[i].replaceChildren(...cards));
  });
  return element;
}
