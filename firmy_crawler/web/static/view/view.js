// The view of a run's companies, which the report and the app share.

import { h, isTyping, redraw } from "shared/dom.js";
import { currentParams, hashWith, navigate, onNavigate } from "shared/navigation.js";
import { t } from "shared/words.js";
import { createDetails } from "view/details/details.js";
import { coverageTiles, createFilters, filterChips } from "view/filters/filters.js";
import { selectRows, selectionKey } from "view/selection.js";
import { PAGE_SIZE, createTable, pageOf } from "view/table.js";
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

  function show(params) {
    if (rows !== source.rows || key !== selectionKey(params)) {
      [rows, key] = [source.rows, selectionKey(params)];
      selection = selectRows(rows, params);
      showSelection(params);
    }
    const { shown, pager } = pageOf(selection.rows, params);
    toolbar.show(params, selection, Boolean(rows[0]?.cells));
    table.show(shown, params);
    redraw(top, pager());
    redraw(
      foot,
      pager(() => (table.focus(), results.scrollIntoView())),
    );
    details.show(params.has("open") ? rows.find((row) => row.id === params.get("open")) : null);
  }

  /** Redraws everything that depends on which rows are selected: the tiles, the count, the chips and the filters. */
  function showSelection(params) {
    const hadFocus = chosen.contains(document.activeElement);
    const shown = selection.rows.length;
    view.classList.toggle("bare", !rows.length);
    redraw(tiles, coverageTiles(selection, params));
    redraw(
      count,
      selection.isNarrowed ? t("table.some", { shown, count: rows.length }) : t("table.all", { count: shown }),
    );
    redraw(chosen, filterChips(selection));
    redraw(empty, !shown && t(rows.length ? "table.no_match" : "table.no_rows"));
    filters.show(rows, selection, params);
    // Far down a long table, a filter's result would begin above the screen. The filters beside it stay where they are.
    if (filters.element.contains(document.activeElement)) scrollBy(0, Math.min(0, tiles.getBoundingClientRect().top));
    if (hadFocus) (chosen.firstChild ?? toolbar.search).focus();
  }

  /** Opens the company that is `by` rows from the open one, and turns to its page. */
  function step(by) {
    const index = selection.rows.findIndex((row) => row.id === currentParams().get("open")) + by;
    const page = Math.floor(index / PAGE_SIZE) + 1;
    if (selection.rows[index])
      navigate(hashWith({ open: selection.rows[index].id, page: page > 1 && page }), { replace: true });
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
  onNavigate(show, signal);
  return () => show(currentParams());
}
