// The picture, with the selected pixel, the sprites' outlines and the open tab's marks over it.

import { HEIGHT, WIDTH, html, onDrag, paint, pixelAt, pointOn, svg } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A sprite's box, and the edge of its image where that is not the same. */
export function outlineShapes({ sprite, box: [x, y, width, height], corners }, look = "outline") {
  const onBox = ([u, v]) => (u === x || u === x + width) && (v === y || v === y + height);
  return svg(
    `g.${look}`,
    { "data-sprite": sprite },
    svg("rect", { x, y, width, height }),
    !corners.every(onBox) && svg("polygon", { points: corners.join(" ") }),
  );
}

function crosshair({ x, y }) {
  const d = `M${x - 0.5} ${y - 0.5}h2v2h-2z M${x + 0.5} ${y - 5}v3m0 5v3 M${x - 5} ${y + 0.5}h3m5 0h3`;
  return [svg("path.shadow", { d }), svg("path.cursor", { d })];
}

function wipeLine(wipe) {
  const x = wipe > 0 ? wipe : WIDTH + wipe;
  return wipe % WIDTH ? [svg("path.cursor", { d: `M${x} 0v${HEIGHT}` })] : [];
}

/** The button that shows the game's own picture for as long as it is held. */
function compareButton(element) {
  const hold = (held) => () => element.toggleAttribute("data-comparing", held);
  const events = {
    onpointerdown: hold(true),
    onpointerup: hold(false),
    onpointerleave: hold(false),
    onkeydown: (event) => [" ", "Enter"].includes(event.key) && hold(true)(),
    onkeyup: hold(false),
    onblur: hold(false),
  };
  return html("button.button", { type: "button", ...events }, "Hold for the original");
}

/**
 * `currentPanel().grab(point, event)` may take over a drag, by returning what to call as it moves.
 * Its `step(dx, dy)` takes over the arrow keys. The tab's marks go into `overlay`.
 */
export function screenView(store, currentPanel) {
  const [canvas, original] = [html("canvas.picture"), html("canvas.original")];
  const marks = svg("svg.marks", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  const overlay = html(".overlay");
  const label = "The screen. Click a pixel, or move with the arrow keys.";
  const element = html(
    ".screen",
    { tabindex: 0, "aria-label": label },
    canvas,
    marks,
    overlay,
    original,
  );

  let painted = null;
  paint(original, store.pictures.original);
  store.watch(() => {
    const { request, view, pictures } = store;
    if (painted !== pictures.screen) paint(canvas, (painted = pictures.screen));
    const outlines = request.outlines ? view.outlines.map((one) => outlineShapes(one)) : [];
    marks.replaceChildren(...outlines, ...wipeLine(request.wipe), ...crosshair(request));
  });

  const pick = (point) => store.ask({ ...pixelAt(point), sprite: null });
  onDrag(element, (point, event) => {
    const taken = currentPanel().grab?.(point, event);
    if (!taken) pick(point);
    return taken ?? pick;
  });
  element.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    const far = event.shiftKey ? 8 : 1;
    const move = (dx, dy) => pick({ x: store.request.x + far * dx, y: store.request.y + far * dy });
    (currentPanel().step ?? move)(...ARROWS[event.key]);
  });

  const position = html("output.position");
  element.addEventListener("pointermove", (event) => {
    const { x, y } = pixelAt(pointOn(element, event));
    position.textContent = `(${x}, ${y})`;
  });
  element.addEventListener("pointerleave", () => (position.textContent = ""));

  const onchange = () => store.ask({ outlines: outlined.checked });
  const outlined = html("input", { type: "checkbox", onchange });
  store.watch(() => (outlined.checked = store.request.outlines));
  const outlineSwitch = html("label.switch", {}, outlined, html("span", {}, "Outline sprites"));
  const tools = html(".row", {}, outlineSwitch, position, compareButton(element));
  return { element: html(".stage", {}, element, tools), overlay };
}
