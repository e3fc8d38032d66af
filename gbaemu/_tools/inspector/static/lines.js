// The tab of lines: one line's matrix and path, and a plot of what changes down the screen.

import { hint, live, row } from "./controls.js";
import { HEIGHT, WIDTH, decimal, hex, html, onDrag, pixelAt, svg } from "./dom.js";
import { NO_BACKGROUND, layerPicker, lineNumbers, mapFigure } from "./map.js";

const PLOT_WIDTH = 100;
const PLOT_MARGIN = 8;
const COUNTS = /^BG\d(P.|X|Y|.OFS)$|^BLDY$|^texels/; // other registers are bits, best read in hex

const valueText = (name, value) => (COUNTS.test(name) ? decimal(value) : hex(value, 4));

/** The curve's shapes, and the texts of its two ends. A floor's scale needs a logarithmic axis. */
function plotted([name, values], line) {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const logarithmic = name.startsWith("texels") && low > 0 && high > 16 * low;
  const axis = logarithmic ? Math.log : Number;
  const share = (value) =>
    high === low ? 0.5 : (axis(value) - axis(low)) / (axis(high) - axis(low));
  const x = (value) => PLOT_MARGIN + (PLOT_WIDTH - 2 * PLOT_MARGIN) * share(value);
  const d = values
    .map((value, y) =>
      value === null ? "" : `${values[y - 1] == null ? "M" : "L"}${x(value)} ${y + 0.5}`,
    )
    .join("");
  const shapes = [svg("path.curve", { d })];
  if (values[line] !== null)
    shapes.push(svg("path.dot", { d: `M${x(values[line])} ${line + 0.5}h0` }));
  return [shapes, [valueText(name, low), logarithmic ? "log" : "", valueText(name, high)]];
}

const lineMark = (line, width) => svg("path.line", { d: `M0 ${line + 0.5}h${width}` });

/** It stands beside the screen, line for line. */
function plotFigure(store) {
  const viewBox = `0 0 ${PLOT_WIDTH} ${HEIGHT}`;
  const plot = svg("svg.plot", { viewBox, preserveAspectRatio: "none" });
  const ends = html(".hint.ends");
  const reading = html("output.reading");
  const picker = html("select", { "aria-label": "What to plot", onchange: () => draw() });
  function draw() {
    const { curves } = store.view.panel;
    const names = curves.map(([name]) => name);
    if (names.join() !== [...picker.options].map((option) => option.value).join()) {
      const chosen = picker.value;
      picker.replaceChildren(
        ...names.map((name) => new Option(name, name, false, name === chosen)),
      );
    }
    const [curve, line] = [curves[picker.selectedIndex], store.request.y];
    const [shapes, texts] = curve ? plotted(curve, line) : [[], ["No register changes"]];
    plot.replaceChildren(lineMark(line, PLOT_WIDTH), ...shapes);
    ends.replaceChildren(...texts.map((text) => html("span", {}, text)));
    reading.textContent = curve?.[1][line] == null ? "" : valueText(curve[0], curve[1][line]);
    picker.hidden = !curve;
  }
  store.watch(draw);
  const pick = (point) => store.ask({ y: pixelAt(point).y });
  onDrag(plot, (point) => {
    pick(point);
    return pick;
  });
  return html(".chart", {}, plot, reading, ends, picker);
}

function lineSlider(store) {
  const oninput = () => store.ask({ y: input.valueAsNumber });
  const input = html("input", {
    type: "range",
    min: 0,
    max: HEIGHT - 1,
    "aria-label": "Line",
    oninput,
  });
  store.watch(() => (input.value = store.request.y));
  return html(
    ".slider",
    {},
    html("span", {}, "Line"),
    input,
    live(store, "output", () => `${store.request.y}`),
  );
}

export function linesPanel(store) {
  const overlay = svg("svg.marks", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  store.watch(() => overlay.replaceChildren(lineMark(store.request.y, WIDTH)));
  const details = store.view.panel.layer
    ? [
        mapFigure(store, { ruled: true }),
        row(layerPicker(store)),
        lineSlider(store),
        lineNumbers(store),
      ]
    : [lineSlider(store), hint(NO_BACKGROUND)];
  const content = [html(".beside", {}, plotFigure(store), html(".group", {}, details))];
  return {
    content,
    overlay: [overlay],
    help: "Drag up and down on the screen or the plot to pick a line.",
  };
}
