// One page of companies. Values wrap and are never cut. The whole table is one stop for Tab; arrows move within it.

import { changed, current, go } from "shared/address.js";
import { byKey, h, redraw } from "shared/dom.js";
import { fieldName, t, valueName, worded } from "shared/words.js";
import { COLUMNS, narrow } from "view/selection.js";
import {
  answerFields,
  doubtOfIdentity,
  doubtedFields,
  nameOf,
  phoneText,
  statusBadge,
  valueOf,
  valueText,
} from "view/values.js";

const MOST_ANSWERS = 2; // that the table has room for; the filters and the details have them all

export const openCompany = (id) => go(changed({ open: id }), { replace: current().has("open") });

export function createTable() {
  const [head, body] = [h("tr"), h("tbody", { onclick, onkeydown })];
  const element = h("table.companies", { ariaLabel: t("table.title") }, h("thead", head), body);
  body.addEventListener("focusin", (event) => makeTabStop(event.target.closest("tr")));
  let shown = [];

  function show(rows, address) {
    const headers = COLUMNS.map((column) => header(column, address.get("sort")));
    const answers = shownAnswers(rows[0]).map((field) => h("th.answer", { scope: "col" }, fieldName(field)));
    redraw(head, headers.toSpliced(1, 0, answers));
    if (rows.length !== shown.length || rows.some((row, place) => row !== shown[place])) redraw(body, rows.map(line));
    shown = rows;
    const chosen = byKey(body, address.get("open") ?? "")?.closest("tr");
    for (const each of body.rows) each.classList.toggle("chosen", each === chosen);
    makeTabStop(chosen ?? body.querySelector("tr:has([tabindex='0'])") ?? body.rows[0]);
  }

  function makeTabStop(chosen) {
    for (const each of body.rows) each.querySelector("button").tabIndex = each === chosen ? 0 : -1;
  }

  const focus = (id) => ((id && byKey(body, id)) || body.querySelector("[tabindex='0']"))?.focus();
  return { element, show, focus };
}

function onclick(event) {
  const isSelecting =
    event.detail === 1 && !getSelection().isCollapsed && event.target.contains(getSelection().focusNode);
  if (event.detail < 2 && !isSelecting) openCompany(event.target.closest("tr").querySelector("button").dataset.key);
}

function onkeydown(event) {
  const here = event.target.closest("tr");
  const { firstChild, lastChild } = here.parentNode;
  const target = { ArrowDown: here.nextSibling, ArrowUp: here.previousSibling, Home: firstChild, End: lastChild }[
    event.key
  ];
  if (!target) return;
  event.preventDefault();
  target.querySelector("button").focus();
}

function header(column, sort) {
  const ariaSort = { [column]: "ascending", [`-${column}`]: "descending" }[sort];
  const next = sort === column ? `-${column}` : sort === `-${column}` ? null : column;
  const button = h("button", { onclick: () => narrow({ sort: next }), "data-key": column }, t(`table.${column}`));
  return h(`th.${column}`, { scope: "col", ariaSort }, button);
}

const shownAnswers = (row) => answerFields(row).slice(0, MOST_ANSWERS);

function answerCell(row, field) {
  const text = valueText(field, valueOf(row, field) ?? "unknown");
  return h(`td.answer${valueOf(row, field) ? "" : ".quiet"}`, { "data-label": fieldName(field) }, text);
}

function line(row) {
  const under = [row.brand, row.site !== row.name && row.site].map((text) => text && h("small", text));
  const [user, domain] = row.email?.split(/(?=@)/) ?? [];
  const mistaken = doubtOfIdentity(row);
  const cause = row.status !== "ok" && row.detail && h("small", worded(row.detail));
  const hasContacts = row.phone || row.email; // without them, their columns have room for the cause
  return h(
    "tr",
    h(
      "td.name",
      h("button", { "data-key": row.id, ariaHasPopup: "dialog" }, nameOf(row)),
      under,
      mistaken && h("small.bad", valueName("doubt", mistaken.kind)),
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
      row.doubts && h("small.warning", t("table.doubts", { count: doubtedFields(row) })),
      row.closed && h("small.bad", valueName("register_state", row.closed)),
    ),
  );
}
