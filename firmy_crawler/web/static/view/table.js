// One page of companies. Values wrap and are never cut. The whole table is one stop for Tab; arrows move within it.

import { elementByKey, h, redraw } from "shared/dom.js";
import { currentParams, hashWith, navigate } from "shared/navigation.js";
import { fieldName, messageText, t, valueName } from "shared/words.js";
import { COLUMNS, changeSelection } from "view/selection.js";
import {
  answerFields,
  countDoubtedFields,
  identityDoubt,
  nameOf,
  phoneText,
  statusBadge,
  valueOf,
  valueText,
} from "view/values.js";

export const PAGE_SIZE = 50;
const MOST_ANSWERS = 2; // that the table has room for; the filters and the details have them all

const openCompany = (id) => navigate(hashWith({ open: id }), { replace: currentParams().has("open") });

/** Returns the table's `element`, `show(rows, params)`, and `focus(id)`, which focuses a company's row. */
export function createTable() {
  const [head, body] = [h("tr"), h("tbody", { onclick: openClickedRow, onkeydown: moveFocus })];
  const element = h("table.companies", { ariaLabel: t("table.title") }, h("thead", head), body);
  body.addEventListener("focusin", (event) => makeTabStop(event.target.closest("tr")));
  let shown = [];

  function show(rows, params) {
    const headers = COLUMNS.map((column) => header(column, params.get("sort")));
    const answers = shownAnswers(rows[0]).map((field) => h("th.answer", { scope: "col" }, fieldName(field)));
    redraw(head, headers.toSpliced(1, 0, answers));
    if (rows.length !== shown.length || rows.some((row, index) => row !== shown[index]))
      redraw(body, rows.map(tableRow));
    shown = rows;
    const chosen = elementByKey(body, params.get("open") ?? "")?.closest("tr");
    for (const each of body.rows) each.classList.toggle("chosen", each === chosen);
    makeTabStop(chosen ?? body.querySelector("tr:has([tabindex='0'])") ?? body.rows[0]);
  }

  /** Makes this row the only one that the Tab key reaches. */
  function makeTabStop(chosen) {
    for (const each of body.rows) each.querySelector("button").tabIndex = each === chosen ? 0 : -1;
  }

  const focus = (id) => ((id && elementByKey(body, id)) || body.querySelector("[tabindex='0']"))?.focus();
  return { element, show, focus };
}

/** Opens the clicked row's company, unless the click selects text. */
function openClickedRow(event) {
  const isSelecting =
    event.detail === 1 && !getSelection().isCollapsed && event.target.contains(getSelection().focusNode);
  if (event.detail < 2 && !isSelecting) openCompany(event.target.closest("tr").querySelector("button").dataset.key);
}

/** Moves the focus between rows with the arrows, Home and End. */
function moveFocus(event) {
  const here = event.target.closest("tr");
  const { firstChild, lastChild } = here.parentNode;
  const target = { ArrowDown: here.nextSibling, ArrowUp: here.previousSibling, Home: firstChild, End: lastChild }[
    event.key
  ];
  if (!target) return;
  event.preventDefault();
  target.querySelector("button").focus();
}

/** Returns a column's header. Its clicks sort ascending, then descending, then not at all. */
function header(column, sort) {
  const ariaSort = { [column]: "ascending", [`-${column}`]: "descending" }[sort];
  const next = sort === column ? `-${column}` : sort === `-${column}` ? null : column;
  const button = h(
    "button",
    { onclick: () => changeSelection({ sort: next }), "data-key": column },
    t(`table.${column}`),
  );
  return h(`th.${column}`, { scope: "col", ariaSort }, button);
}

const shownAnswers = (row) => answerFields(row).slice(0, MOST_ANSWERS);

function answerCell(row, field) {
  const text = valueText(field, valueOf(row, field) ?? "unknown");
  return h(`td.answer${valueOf(row, field) ? "" : ".quiet"}`, { "data-label": fieldName(field) }, text);
}

/** Returns the table row of one company. */
function tableRow(row) {
  const subtitles = [row.brand, row.site !== row.name && row.site].map((text) => text && h("small", text));
  const [user, domain] = row.email?.split(/(?=@)/) ?? [];
  const doubt = identityDoubt(row);
  const cause = row.status !== "ok" && row.detail && h("small", messageText(row.detail));
  const hasContacts = row.phone || row.email; // without them, their columns have room for the cause
  return h(
    "tr",
    h(
      "td.name",
      h("button", { "data-key": row.id, ariaHasPopup: "dialog" }, nameOf(row)),
      subtitles,
      doubt && h("small.bad", valueName("doubt", doubt.kind)),
    ),
    shownAnswers(row).map((field) => answerCell(row, field)),
    h("td.ico", { "data-label": t("table.ico") }, row.ico),
    h("td.town", row.town),
    hasContacts
      ? [h("td.phone", phoneText(row.phone)), h("td.email", user && [user, h("wbr"), domain])]
      : h("td.cause", { colSpan: 2 }, cause),
    h(
      "td.status",
      statusBadge(row.status),
      hasContacts && cause,
      row.doubts && h("small.warning", t("table.doubts", { count: countDoubtedFields(row) })),
      row.has_ceased && h("small.bad", valueName("doubt", "ceased")),
      row.closed && h("small.bad", valueName("register_state", row.closed)),
    ),
  );
}

/** Returns the items `shown` on the URL's page number, and `pager(onTurn)`, which makes the buttons that turn pages. */
export function pageOf(items, params) {
  const pages = Math.max(1, Math.ceil(items.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(params.get("page")) || 1));
  const start = (page - 1) * PAGE_SIZE;
  const shown = items.slice(start, start + PAGE_SIZE);

  function pager(onTurn) {
    const button = (name, symbol, target) => {
      const possible = target >= 1 && target <= pages;
      const onclick = () => {
        if (!possible) return;
        navigate(hashWith({ page: target > 1 && target }));
        onTurn?.();
      };
      // Not `disabled`, which would drop the focus on the last page.
      return h(
        "button.icon",
        { onclick, ariaDisabled: String(!possible), ariaLabel: t(`table.${name}`), "data-key": name },
        symbol,
      );
    };
    const range = t("table.range", { first: start + 1, last: start + shown.length, total: items.length });
    return pages > 1 && [h("span.quiet", range), button("previous", "‹", page - 1), button("next", "›", page + 1)];
  }

  return { shown, pager };
}
