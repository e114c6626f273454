// The view of a run's companies, which the report and the app share.

import { changed, current, follow, go } from "shared/address.js";
import { h, isTyping, redraw } from "shared/dom.js";
import { t } from "shared/words.js";
import { coverageTiles } from "view/filters/coverage.js";
import { createDetails } from "view/details/details.js";
import { chips, createFilters } from "view/filters/filters.js";
import { PAGE_SIZE, pageOf } from "view/pager.js";
import { select, selectionKey } from "view/selection.js";
import { createTable } from "view/table.js";
import { createToolbar } from "view/toolbar.js";

/**
 * Shows `source.rows` in `parent` until `signal` ends, and returns a function to call when they have been replaced.
 * The source also has `record(row)`, `downloads` that each take the selection and, in the app, `editing`.
 */
export function showView(parent, source, signal) {
  const table = createTable();
  const filters = createFilters();
  const details = createDetails({ source, step, onClose: table.focus, signal });
  const downloads = Object.entries(source.downloads).map(([kind, download]) => [kind, () => download(selection)]);
  const toolbar = createToolbar({
    filters: filters.element,
    toTable: table.focus,
    downloads: Object.fromEntries(downloads),
  });
  const [tiles, chosen, empty] = [h("div.tiles"), h("div.chips"), h("p.empty")];
  const [count, top, foot] = [h("strong", { role: "status" }), h("div.pager"), h("div.pager")];
  const results = h("div.results.card", h("div.bar", count, chosen, top), table.element, empty, foot);
  const view = h("div.view", toolbar.element, tiles, results, filters.element);
  redraw(parent, view, details.element);
  let rows, selection, key;

  function show(address) {
    if (rows !== source.rows || key !== selectionKey(address)) {
      [rows, key] = [source.rows, selectionKey(address)];
      selection = select(rows, address);
      showSelection(address);
    }
    const { shown, pager } = pageOf(selection.rows, address);
    toolbar.show(address, selection);
    table.show(shown, address);
    redraw(top, pager());
    redraw(
      foot,
      pager(() => (table.focus(), results.scrollIntoView())),
    );
    details.show(address.has("open") ? rows.find((row) => row.id === address.get("open")) : null);
  }

  function showSelection(address) {
    const hadFocus = chosen.contains(document.activeElement);
    const shown = selection.rows.length;
    view.classList.toggle("bare", !rows.length);
    redraw(tiles, coverageTiles(selection, address));
    redraw(
      count,
      selection.isNarrowed ? t("table.some", { shown, count: rows.length }) : t("table.all", { count: shown }),
    );
    redraw(chosen, chips(selection));
    redraw(empty, !shown && t(rows.length ? "table.no_match" : "table.no_rows"));
    filters.show(rows, selection, address);
    // Far down a long table, a filter's result would begin above the screen. The filters beside it stay where they are.
    if (filters.element.contains(document.activeElement)) scrollBy(0, Math.min(0, tiles.getBoundingClientRect().top));
    if (hadFocus) (chosen.firstChild ?? toolbar.search).focus();
  }

  function step(by) {
    const place = selection.rows.findIndex((row) => row.id === current().get("open")) + by;
    const page = Math.floor(place / PAGE_SIZE) + 1;
    if (selection.rows[place])
      go(changed({ open: selection.rows[place].id, page: page > 1 && page }), { replace: true });
  }

  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "/" || isTyping(event)) return;
      event.preventDefault();
      toolbar.search.select();
    },
    { signal },
  );
  follow(show, signal);
  return () => show(current());
}
