// Builds the page. Text from sites and users enters it only as text nodes, and only http(s) addresses become links.

/** `h("a.quiet", { href, onclick }, "text")`. Properties are optional, and children may be nested or falsy. */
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
  node.append(...present(rest));
  return node;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Replaces the children. The focus stays with the control that has the same `data-key`. */
export function redraw(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) byKey(parent, key)?.focus({ preventScroll: true });
}

export const byKey = (parent, key) => parent.querySelector(`[data-key="${CSS.escape(key)}"]`);

export function outsideLink(url, text = url) {
  return /^https?:\/\//i.test(url ?? "")
    ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text)
    : text;
}

/** Whether a key press is meant for a field or for the browser, and so is no shortcut. */
export function isTyping(event) {
  const field = event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
  return field || event.ctrlKey || event.metaKey || event.altKey;
}

/** A button that shows, and ignores further clicks, while `work` is under way. */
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

export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
