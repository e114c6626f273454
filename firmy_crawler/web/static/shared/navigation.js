// The parameters after "#" in the URL alone say what is shown, so Back, reload and a copied link all agree.

import { h } from "shared/dom.js";

const listeners = new Set();

export const currentParams = () => new URLSearchParams(location.hash.slice(1));

/** Returns the URL's hash with some parameters changed. A value may be a list, and an empty value removes its name. */
export function hashWith(changes, from = currentParams()) {
  const next = new URLSearchParams(from);
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    for (const each of [value].flat()) if (each) next.append(name, each);
  }
  return `#${next}`;
}

/** Returns a hash with only these parameters. */
export const hashOf = (values) => hashWith(values, "");

/** Goes to the hash, and tells the listeners. With `replace`, it adds no step to the browser's history. */
export function navigate(hash, { replace = false } = {}) {
  if (hash === `#${currentParams()}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  notifyListeners();
}

/** Calls `listener(params)` now and after each navigation, until `signal` aborts. */
export function onNavigate(listener, signal) {
  if (signal?.aborted) return;
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  listener(currentParams());
}

function notifyListeners() {
  // A listener may remove later ones, which are then skipped, and add new ones, which `onNavigate` calls itself.
  for (const listener of [...listeners]) if (listeners.has(listener)) listener(currentParams());
}

addEventListener("hashchange", notifyListeners);

/** Calls `show(params, signal)` whenever `nameOf(params)` changes. That signal aborts when the screen is left. */
export function switchScreens(nameOf, show, signal) {
  let name, screen;
  signal?.addEventListener("abort", () => screen?.abort());
  onNavigate((params) => {
    if (screen && name === nameOf(params)) return;
    screen?.abort();
    [name, screen] = [nameOf(params), new AbortController()];
    show(params, screen.signal);
  }, signal);
}

/** Returns a link for each tab. A tab has a `label`, `isCurrent`, and the `changes` that it makes to the parameters. */
export const tabLinks = (tabs) =>
  tabs.map(({ changes, label, isCurrent }, index) =>
    h("a", { href: hashWith(changes), ariaCurrent: isCurrent ? "page" : null, "data-key": `tab ${index}` }, label),
  );

/** Names the browser's tab after the heading and focuses it, so that Tab and screen readers start from there. */
export function focusHeading(heading) {
  document.title = `${heading.textContent} – firmy-crawler`;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}
