// Shows one screen at a time, as the address says.

import { changed, follow } from "shared/address.js";
import { h } from "shared/dom.js";

/** Calls `show(address, signal)` whenever `nameOf(address)` changes. The signal ends when that screen is left. */
export function switchScreens(nameOf, show, signal) {
  let name, screen;
  signal?.addEventListener("abort", () => screen?.abort());
  follow((address) => {
    if (screen && name === nameOf(address)) return;
    screen?.abort();
    [name, screen] = [nameOf(address), new AbortController()];
    show(address, screen.signal);
  }, signal);
}

/** Links that each change the address. A tab is `{ changes, label, isCurrent }`. */
export const tabLinks = (tabs) =>
  tabs.map(({ changes, label, isCurrent }, place) =>
    h("a", { href: changed(changes), ariaCurrent: isCurrent ? "page" : null, "data-key": `tab ${place}` }, label),
  );

/** A screen's heading takes the focus, so that Tab and screen readers start from there. */
export function announceScreen(heading) {
  document.title = `${heading.textContent} – firmy-crawler`;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}
