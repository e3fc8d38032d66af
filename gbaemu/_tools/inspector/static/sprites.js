// The tab of sprites: one entry of OAM, decoded and editable, and where its tiles are.

import {
  choice,
  hint,
  live,
  matrixTable,
  poseSliders,
  row,
  shownIf,
  slider,
  toggle,
} from "./controls.js";
import { HEIGHT, WIDTH, clamp, hex, html, paint, pixelAt, svg } from "./dom.js";
import { outlineShapes } from "./screen.js";

const SHEET_TILES = 32;
const FARTHEST = { x: [-128, WIDTH - 1], y: [-96, HEIGHT - 1] };

/** The opaque sprite at a pixel, or else the smallest whose box holds it. */
function spriteAt({ panel, outlines }, { x, y }) {
  const id = panel.ids.getInt8(y * WIDTH + x);
  const holds = ({ box: [left, top, width, height] }) =>
    x >= left && x < left + width && y >= top && y < top + height;
  const area = ({ box }) => box[2] * box[3];
  const candidates = outlines.filter(holds).sort((a, b) => area(a) - area(b));
  return candidates.find(({ sprite }) => sprite === id) ?? candidates[0];
}

function grabSprite(store, start) {
  const found = spriteAt(store.view, pixelAt(start));
  if (!found) {
    const pick = (point) =>
      store.ask({ ...pixelAt(point), sprite: store.view.panel.sprite.number });
    pick(start);
    return pick;
  }
  const { sprite, box } = found;
  store.ask({ ...pixelAt(start), sprite });
  let moved = false;
  return (point) => {
    const [dx, dy] = [Math.round(point.x - start.x), Math.round(point.y - start.y)];
    moved ||= Math.hypot(dx, dy) > 2; // an unsteady click is not a drag
    if (!moved) return;
    const place = {
      [`sprite.${sprite}.x`]: clamp(box[0] + dx, ...FARTHEST.x),
      [`sprite.${sprite}.y`]: clamp(box[1] + dy, ...FARTHEST.y),
    };
    store.edit(place, pixelAt(point));
  };
}

function stepSprite(store, by) {
  const { boxes, sprite } = store.view.panel;
  if (!boxes.length) return;
  const index = boxes.findIndex(([number]) => number === (store.request.sprite ?? sprite.number));
  const [number, original] = boxes.at((index + by) % boxes.length);
  const outline = store.view.outlines.find((one) => one.sprite === number);
  const [x, y, width, height] = outline?.box ?? original;
  store.ask({ ...pixelAt({ x: x + width / 2, y: y + height / 2 }), sprite: number });
}

function stepButton(store, by, text, label) {
  const onclick = () => stepSprite(store, by);
  return html("button.button", { type: "button", "aria-label": label, onclick }, text);
}

/** A picture of the store with marks over it, which `shapes(picture)` gives in the picture's pixels. */
function markedPicture(store, name, caption, shapes) {
  const [canvas, marks] = [html("canvas.clear"), svg("svg.marks")];
  let painted = null;
  store.watch(() => {
    if (painted !== store.pictures[name]) paint(canvas, (painted = store.pictures[name]));
    marks.setAttribute("viewBox", `0 0 ${painted.width} ${painted.height}`);
    marks.replaceChildren(...shapes(painted));
  });
  return html("div", {}, html(`.figure.${name}`, {}, canvas, marks), hint(caption));
}

function numberedTiles({ tiles, width, height }) {
  const few = tiles.flat().length <= 16; // more numbers would hide the image
  const size = Math.min(3.4, Math.max(width, height) / 14);
  const tile = (number, x, y) =>
    svg(
      "g.tile",
      {},
      svg("rect", { x, y, width: 8, height: 8 }),
      (few || !x || !y) && svg("text", { x: x + 0.4, y: y + size, "font-size": size }, `${number}`),
    );
  return tiles.flatMap((line, y) => line.map((number, x) => tile(number, 8 * x, 8 * y)));
}

/** Shade the sheet but for the sprite's tiles. One of 8 bits has two numbers. */
function tilesInMemory({ tiles, bpp }, { width, height }) {
  const square = (number) => {
    const index = Math.floor(number / (bpp / 4));
    return `M${8 * (index % SHEET_TILES)} ${8 * Math.floor(index / SHEET_TILES)}h8v8h-8z`;
  };
  const d = tiles.flat().map(square).join("");
  return [svg("path.shade", { d: `M0 0H${width}V${height}H0z${d}` }), svg("path.used", { d })];
}

function attributeList(sprite) {
  const kind = sprite.affine ? "affine" : sprite.hidden ? "hidden" : "regular";
  const flips = [sprite.hflip && "flipped across", sprite.vflip && "flipped down"];
  const meanings = [
    [`y ${sprite.y}`, kind, sprite.double_size && "double size", `${sprite.bpp} bpp`],
    [
      `x ${sprite.x}`,
      `${sprite.width}×${sprite.height}`,
      sprite.affine && `matrix ${sprite.matrix}`,
      ...flips,
    ],
    [
      `tile ${sprite.tile}`,
      `priority ${sprite.priority}`,
      sprite.bpp === 4 && `bank ${sprite.bank}`,
    ],
  ];
  return sprite.attributes.flatMap((value, i) => [
    html("i", {}, `Attribute ${i}`),
    html("b", {}, hex(value, 4)),
    html("span", {}, meanings[i].filter(Boolean).join(", ")),
  ]);
}

/** Double size grows the box from its corner, so move that to keep the image where it is. */
function keepCentre({ number, x, y, width, height, double_size }, doubled) {
  const by = (Number(double_size) - Number(doubled)) / 2;
  return { [`sprite.${number}.x`]: x + by * width, [`sprite.${number}.y`]: y + by * height };
}

function spriteControls(store, sprite) {
  const key = (name) => () => `sprite.${sprite().number}.${name}`;
  const ifAffine = (wanted, element) => shownIf(store, () => sprite().affine === wanted, element);
  const also = (doubled) => keepCentre(sprite(), doubled);
  const sharing = () =>
    sprite().sharers.length
      ? `Matrix ${sprite().matrix} also turns sprite ${sprite().sharers.join(", ")}.`
      : `No other sprite uses matrix ${sprite().matrix}.`;
  return [
    row(
      toggle(store, key("show"), "Shown"),
      ifAffine(true, toggle(store, key("double_size"), "Double size", { also })),
      ifAffine(false, toggle(store, key("hflip"), "Flip across")),
      ifAffine(false, toggle(store, key("vflip"), "Flip down")),
      toggle(store, key("mosaic"), "Mosaic"),
    ),
    row(
      choice(store, key("mode"), "Mode", ["Normal", "Blended", "Window"]),
      html("span.hint", {}, "Priority"),
      choice(store, key("priority"), "Priority", ["0", "1", "2", "3"]),
    ),
    shownIf(store, () => sprite().bpp === 4, slider(store, key("bank"), "Palette", { max: 15 })),
    ifAffine(
      true,
      html(
        ".group",
        {},
        poseSliders(store, () => `matrix.${sprite().matrix}`),
        live(store, "div", () =>
          matrixTable(["pa", "pb", "pc", "pd"].map((part) => sprite()[part])),
        ),
        live(store, ".hint", sharing),
      ),
    ),
  ];
}

export function spritesPanel(store) {
  if (!store.view.panel.sprite) return { content: [hint("This frame shows no sprites.")] };
  const sprite = () => store.view.panel.sprite;
  const overlay = svg("svg.marks", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  store.watch(() => {
    const selected = store.view.outlines.filter((one) => one.sprite === sprite().number);
    overlay.replaceChildren(...selected.map((one) => outlineShapes(one, "selected")));
  });
  const name = () => [html("b", {}, `Sprite ${sprite().number}`), ` ${hex(sprite().address, 8)}`];
  const content = [
    row(
      stepButton(store, -1, "←", "Previous sprite"),
      stepButton(store, 1, "→", "Next sprite"),
      live(store, ".grow", name),
      choice(store, "mapping_1d", "Tile mapping", ["2D", "1D"]),
    ),
    html(
      ".pair",
      {},
      markedPicture(store, "detail", "Its image and tiles", () => numberedTiles(sprite())),
      markedPicture(store, "sheet", "Where they are in VRAM", (sheet) =>
        tilesInMemory(sprite(), sheet),
      ),
    ),
    live(store, ".attributes", () => attributeList(sprite())),
    ...spriteControls(store, sprite),
  ];
  return {
    content,
    overlay: [overlay],
    help: "Click a sprite to decode it, or drag it. The arrow keys step through them.",
    grab: (point) => grabSprite(store, point),
    step: (dx, dy) => stepSprite(store, dx + dy),
  };
}
