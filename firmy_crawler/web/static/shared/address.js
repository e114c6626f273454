// The address after "#" is the only place that says what is shown, so Back, reload and a copied link all agree.

const listeners = new Set();

export const current = () => new URLSearchParams(location.hash.slice(1));

/** The present address with some names changed. A value may be a list, and an empty one drops its name. */
export function changed(changes, from = current()) {
  const next = new URLSearchParams(from);
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    for (const each of [value].flat()) if (each) next.append(name, each);
  }
  return `#${next}`;
}

export const only = (values) => changed(values, "");

export function go(address, { replace = false } = {}) {
  if (address === `#${current()}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  announce();
}

/** Calls `listener` now and after each change, until `signal` ends. */
export function follow(listener, signal) {
  if (signal?.aborted) return;
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  listener(current());
}

function announce() {
  // A listener may end later ones and add new ones, which `follow` has already called.
  for (const listener of [...listeners]) if (listeners.has(listener)) listener(current());
}

addEventListener("hashchange", announce);
