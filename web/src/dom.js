// Making and finding elements. Strings only ever become text nodes, never markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element "${id}"; the file may be cut short`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function span(className, ...children) {
  return element("span", { className }, ...children);
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function link(text, action) {
  /** @param {Event} event */
  const onclick = (event) => {
    event.stopPropagation();
    action();
  };
  return element("button", { className: "link", title: text, onclick }, text);
}

/**
 * A number with a bar behind it.
 * @param {string} text
 * @param {number} share from 0 to 1
 */
export function meter(text, share) {
  const made = span("meter", text);
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}

/**
 * Runs the action that is named after a pressed key, such as "Enter" or "Shift+ArrowLeft".
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const { key, target: source } = event;
    const isOwnKey =
      source instanceof HTMLInputElement ||
      source instanceof HTMLSelectElement ||
      (source instanceof HTMLButtonElement && (key === "Enter" || key === " "));
    const action = actions[event.shiftKey && key.length > 1 ? `Shift+${key}` : key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (isOwnKey && source !== target) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}

/**
 * Clears a canvas and fits it to a size in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function prepareCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
