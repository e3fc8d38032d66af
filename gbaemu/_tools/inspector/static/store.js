// The link to the kernel. Controls change the request, and the kernel answers with a view.
// The widget's model keeps one message under way and merges the rest, so a drag never queues up.

const PICTURES = ["original", "screen", "sheet", "detail"];

export class Store {
  /** The last answer, and its decoded pictures. They change together. */
  view = null;
  pictures = {};
  #model;
  #files = {};
  #watchers = new Set();
  #arrivals = Promise.resolve();

  constructor(model) {
    this.#model = model;
  }

  /** Resolves, once there is a view, with a function that disconnects. */
  async connect() {
    const notify = () => this.#notify();
    const receive = () => {
      this.#arrivals = this.#arrivals.then(() => this.#receive()).catch(console.error);
    };
    this.#model.on("change:_request", notify);
    this.#model.on("change:_view", receive);
    receive();
    await this.#arrivals;
    return () => {
      this.#model.off("change:_request", notify);
      this.#model.off("change:_view", receive);
    };
  }

  async #receive() {
    const view = this.#model.get("_view");
    if (view === this.view) return;
    const pictures = { ...this.pictures };
    const decode = async (name) => {
      const file = this.#model.get(`_${name}`);
      if (!file?.byteLength || file === this.#files[name]) return;
      this.#files[name] = file;
      pictures[name] = await createImageBitmap(new Blob([file], { type: "image/png" }));
    };
    await Promise.all(PICTURES.map(decode));
    Object.assign(this, { view, pictures });
    this.#notify();
  }

  #notify() {
    // A watcher may remove others, which a set's own iteration then leaves out.
    for (const watcher of this.#watchers) watcher();
  }

  /** Call `watcher` now, and after each change. */
  watch(watcher) {
    this.#watchers.add(watcher);
    watcher();
  }

  /** Call `build`, and return its result with a function that removes the watchers it added. */
  scoped(build) {
    const before = new Set(this.#watchers);
    const result = build();
    const added = [...this.#watchers].filter((watcher) => !before.has(watcher));
    return [result, () => added.forEach((watcher) => this.#watchers.delete(watcher))];
  }

  get request() {
    return this.#model.get("_request");
  }

  get waiting() {
    return this.view.serial !== this.request.serial;
  }

  /** Change parts of the request: see Request in scene.py. */
  ask(parts) {
    this.#model.set("_request", { ...this.request, ...parts, serial: this.request.serial + 1 });
    this.#model.save_changes();
  }

  /** A control's value: the user's, or else the game's on the selected line. */
  value(key) {
    return this.request.edits[key] ?? this.view.values[key];
  }

  isEdited(key) {
    return key in this.request.edits;
  }

  varies(key) {
    return this.view.varying.includes(key);
  }

  /** Set controls by key. `undefined`, or the game's own value, gives one back to the game. */
  edit(values, parts = {}) {
    const edits = { ...this.request.edits, ...values };
    for (const [key, value] of Object.entries(values)) {
      const unchanged = value === this.view.values[key] && !this.varies(key);
      if (value === undefined || unchanged) delete edits[key];
    }
    // An edit may move the sprite from under the pixel that selected it.
    const sprite = this.request.sprite ?? this.view.panel.sprite?.number ?? null;
    this.ask({ sprite, ...parts, edits });
  }
}
