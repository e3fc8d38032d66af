// Time: the tab of a frame's timeline, and the slider over a history's frames.

import { hint, live } from "./controls.js";
import { HEIGHT, clamp, html, onDrag, paint, svg } from "./dom.js";

const TIMELINE_DOTS = 308;
const TIMELINE_LINES = 228;

/** A slider for one number of the request. */
function requestSlider(store, name, label, [min, max]) {
  const oninput = () => store.ask({ [name]: input.valueAsNumber });
  const input = html("input", { type: "range", min, max, "aria-label": label, oninput });
  store.watch(() => (input.value = store.request[name]));
  const reading = live(store, "output", () => `${store.request[name]}`);
  return html(".slider", {}, html("span", {}, label), input, reading);
}

export const historySlider = (store) =>
  store.view.history && requestSlider(store, "frame", "History", store.view.history);

export function timelinePanel(store) {
  const canvas = html("canvas", { role: "img", "aria-label": "The frame's timeline" });
  const marks = svg("svg", { viewBox: `0 0 ${TIMELINE_DOTS} ${TIMELINE_LINES}` });
  const figure = html(".timeline", {}, canvas, marks);
  const events = html(".events");
  store.watch(() => {
    paint(canvas, store.pictures.sheet);
    marks.replaceChildren(svg("path", { d: `M0 ${store.request.beam + 0.5}H${TIMELINE_DOTS}` }));
    const texts = store.view.panel.events;
    events.replaceChildren(...texts.map((text) => html("", {}, text)));
    if (!texts.length) events.append(hint("Nothing begins on this line."));
  });
  const pick = ({ y }) =>
    store.ask({ beam: clamp(Math.floor((y / HEIGHT) * TIMELINE_LINES), 0, TIMELINE_LINES - 1) });
  onDrag(figure, (point) => {
    pick(point);
    return pick;
  });
  const key = store.view.panel.key.map(([name, color]) =>
    html("span", {}, html("span", { style: `color: ${color}` }, "\u25a0 "), name),
  );
  const line = requestSlider(store, "beam", "Scanline", [0, TIMELINE_LINES - 1]);
  return {
    content: [figure, html(".row", {}, key), line, events],
    help: "Click the timeline to list a scanline. The frame begins on line 160.",
  };
}
