// The inspector's frame: the tabs, the screen, the open panel and the pixel's report.

import { buttons, live } from "./controls.js";
import { html } from "./dom.js";
import { blendingPanel, mosaicPanel } from "./effects.js";
import { layersPanel } from "./layers.js";
import { linesPanel } from "./lines.js";
import { mapPanel } from "./map.js";
import { reportView } from "./report.js";
import { screenView } from "./screen.js";
import { spritesPanel } from "./sprites.js";
import { Store } from "./store.js";
import { historySlider, timelinePanel } from "./timeline.js";
import { windowsPanel } from "./windows.js";

// Each builds {content, overlay?, help?, grab?, step?} from the store. panels.py has their data.
const PANELS = {
  layers: layersPanel,
  sprites: spritesPanel,
  windows: windowsPanel,
  blending: blendingPanel,
  mosaic: mosaicPanel,
  map: mapPanel,
  lines: linesPanel,
  timeline: timelinePanel,
};
const DEFAULT_HELP = "Click a pixel to see why it has its colour.";
const PATIENCE_MS = 1500;

function topBar(store, title) {
  const options = store.view.tabs.map((name) => [name, name[0].toUpperCase() + name.slice(1)]);
  const tabs = buttons(
    store,
    "Tabs",
    options,
    () => store.request.tab,
    (tab) => store.ask({ tab }),
  );
  tabs.className = "gi-tabs";
  const onclick = () => store.ask({ edits: {}, wipe: 0 });
  const reset = html("button.button.reset", { type: "button", onclick }, "Reset");
  store.watch(() => {
    reset.disabled = !store.request.wipe && Object.keys(store.request.edits).length === 0;
  });
  const frame = live(store, "span", () => store.view.heading);
  const heading = html(".heading", {}, title && html("b", {}, title), frame);
  return html(".bar", {}, heading, html(".row", {}, tabs, reset));
}

/** The call that gives the picture, or what is in its way. */
function statusLine(store) {
  const [code, problem] = [html("code.code"), html(".problem", { role: "status" })];
  let [timer, answered] = [null, null];
  store.watch(() => {
    if (answered !== store.view) {
      answered = store.view;
      clearTimeout(timer);
      timer = null;
      code.textContent = answered.code;
      problem.textContent = answered.error ?? "";
    }
    const complain = () =>
      (problem.textContent = "Waiting for the kernel: it is busy, or has stopped.");
    if (store.waiting) timer ??= setTimeout(complain, PATIENCE_MS);
  });
  return [problem, code];
}

/** At the end of a page, a report that shrank would scroll the screen from under a drag. */
function keepHeightWhileInUse(root) {
  root.addEventListener("pointerdown", () => (root.style.minHeight = `${root.offsetHeight}px`));
  root.addEventListener("pointerleave", () => (root.style.minHeight = ""));
}

function inspector(store, title) {
  let open = { tab: null, panel: null, close: () => {} };
  const screen = screenView(store, () => open.panel);
  const [side, help] = [html(".panel"), html(".hint")];
  screen.element.append(help, ...statusLine(store));
  const root = html(
    ".root",
    { "data-lm-suppress-shortcuts": true }, // JupyterLab would take the arrow keys
    topBar(store, title),
    historySlider(store),
    html(".body", {}, screen.element, side),
    reportView(store),
  );
  keepHeightWhileInUse(root);
  // This comes before the panels' watchers, so that none of them sees another tab's data.
  store.watch(() => {
    root.setAttribute("aria-busy", store.waiting);
    const { tab } = store.view;
    if (tab === open.tab) return;
    open.close();
    const [panel, close] = store.scoped(() => PANELS[tab](store));
    open = { tab, panel, close };
    side.replaceChildren(...panel.content);
    screen.overlay.replaceChildren(...(panel.overlay ?? []));
    help.textContent = panel.help ?? DEFAULT_HELP;
  });
  return root;
}

export default {
  async render({ model, el }) {
    const store = new Store(model);
    const disconnect = await store.connect();
    // The still picture is for readers without a kernel: see _ipython_display_ in widget.py.
    const hideStill = html(
      "style",
      {},
      `.${CSS.escape(model.get("_still_class"))} { display: none }`,
    );
    el.append(hideStill, inspector(store, model.get("_title")));
    return disconnect;
  },
};
