// Building elements. Strings only ever become text nodes, so nothing is read as markup.

export const WIDTH = 240;
export const HEIGHT = 160;
export const LAYERS = ["bg0", "bg1", "bg2", "bg3", "obj"];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** `html("button.small", {onclick}, "text")`: a tag with its classes, attributes and children. */
export function html(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = fill(document.createElement(tag || "div"), attributes, children);
  element.classList.add(...classes.map((name) => `gi-${name}`));
  return element;
}

export function svg(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.classList.add(...classes.map((name) => `gi-${name}`));
  return fill(element, attributes, children);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const hex = (value, digits) => `0x${value.toString(16).toUpperCase().padStart(digits, "0")}`;
export const decimal = (value, digits = 2) => String(Number(value.toFixed(digits)));
export const layerName = (name) =>
  ({ obj: "Sprites", backdrop: "Backdrop", effects: "Effects" })[name] ?? name.toUpperCase();

/** Make the canvas the size of the image, and copy it. */
export function paint(canvas, image) {
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d").drawImage(image, 0, 0);
}

/** Where a pointer is on an element that stands for the screen, in fractions of its pixels. */
export function pointOn(element, event) {
  const box = element.getBoundingClientRect();
  return {
    x: ((event.clientX - box.left) / box.width) * WIDTH,
    y: ((event.clientY - box.top) / box.height) * HEIGHT,
  };
}

export const pixelAt = ({ x, y }) => ({
  x: clamp(Math.floor(x), 0, WIDTH - 1),
  y: clamp(Math.floor(y), 0, HEIGHT - 1),
});

/** `begin(point, event)` is called on a press, and returns what to call as the pointer moves. */
export function onDrag(element, begin) {
  let move = null;
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    move = begin(pointOn(element, event), event);
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => move?.(pointOn(element, event)));
  element.addEventListener("lostpointercapture", () => (move = null));
}
