// Builds the page. Text from sites and users enters it only as text nodes, and only http(s) addresses become links.

const TOAST_SECONDS = 6;

/**
 * Creates an element, as in `h("a.quiet", { href }, "text")`. Properties are optional, and falsy children are skipped.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...flattenChildren(rest));
  return node;
}

const flattenChildren = (children) => children.flat(Infinity).filter(Boolean);

/** Replaces the children. The focus stays with the control that has the same `data-key`. */
export function redraw(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...flattenChildren(children));
  if (key) elementByKey(parent, key)?.focus({ preventScroll: true });
}

export const elementByKey = (parent, key) => parent.querySelector(`[data-key="${CSS.escape(key)}"]`);

/** Returns a link that opens in a new tab, or only the text if the URL is not http(s). */
export function externalLink(url, text = url) {
  return /^https?:\/\//i.test(url ?? "")
    ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text)
    : text;
}

/** Returns whether a key press is meant for a field or for the browser, and so is not a shortcut. */
export function isTyping(event) {
  const field = event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
  return field || event.ctrlKey || event.metaKey || event.altKey;
}

/** Returns a button that runs `work`, and looks busy and ignores clicks until that has finished. */
export function busyButton(selector, label, work, properties = {}) {
  const button = h(selector, properties, label);
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await work().finally(() => (button.ariaBusy = null));
  };
  return button;
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Returns the JSON in the page's script element with this id. */
export const embeddedJson = (id) => JSON.parse(document.getElementById(id).textContent);

const toasts = document.body.appendChild(h("div.toasts", { role: "status" }));

/** Shows a short message for a few seconds. Screen readers announce it. */
export function toast(text) {
  const message = h("p", text);
  redraw(toasts, message);
  setTimeout(() => message.remove(), TOAST_SECONDS * 1000);
}

export const notice = (...content) => h("div.notice", content);
export const errorNotice = (text) => h("div.notice.problem", { role: "alert" }, text);
