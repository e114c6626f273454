"use strict";
// Text from sites enters the page only as text nodes, and only http(s) addresses become links.

const PAGE_SIZE = 100;
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const { listed, labels, blockSize } = JSON.parse($("#settings").textContent);
const fields = Object.keys(labels);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child));
  return node;
}

function link(url, text = url) {
  if (!/^https?:\/\//i.test(url ?? "")) return text;
  return Object.assign(element("a", "", text), { href: url, target: "_blank", rel: "noopener noreferrer" });
}

const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const spaced = (name) => name.replaceAll("_", " ");

// The table

const rows = all("script.rows").flatMap((block) => JSON.parse(block.textContent)).map((cells, index) => {
  const row = { index, flags: cells.at(-2), filled: cells.at(-1) };
  listed.forEach((key, position) => { row[key] = cells[position]; });
  row.name = row.company_name || row.trade_name;
  return row;
});
const view = { ordered: rows, matching: rows, page: 0, filter: null, chosen: null };
const columns = all("th").map((header) => header.dataset.key);

function passes(row, filter) {
  if (filter.kind === "status") return row.status === filter.key;
  if (filter.kind === "flag") return row.flags.includes(filter.key);
  return (row.filled[fields.indexOf(filter.key)] === "1") !== filter.missing;
}

function select() {
  // Digits typed in groups, as in a phone number, are also looked for as one word.
  const typed = fold($("#search").value).trim();
  const words = typed.split(/\s+/).filter(Boolean);
  const number = /^\+?[\d ]+$/.test(typed) ? typed.replaceAll(" ", "") : null;
  const found = (row) => {
    row.text ??= fold(listed.map((key) => row[key]).join(" "));
    return number ? row.text.includes(number) || row.text.includes(typed) : words.every((word) => row.text.includes(word));
  };
  view.matching = view.ordered.filter((row) => (!view.filter || passes(row, view.filter)) && (!typed || found(row)));
  turnTo(0);
}

function tableRow(row) {
  const line = element("tr", row === view.chosen ? "chosen" : "");
  for (const key of columns) line.append(Object.assign(element("td", "", row[key]), { title: row[key] }));
  line.lastChild.textContent = spaced(row.status) + (row.flags.length ? " ⚑" : "");
  line.lastChild.className = row.status === "ok" && !row.flags.length ? "good" : "warning";
  line.tabIndex = 0;
  line.onclick = () => showDetails(row, line);
  line.onkeydown = (event) => { if (event.key === "Enter") showDetails(row, line); };
  return line;
}

function turnTo(page) {
  view.page = page;
  const total = view.matching.length;
  const first = page * PAGE_SIZE;
  const last = Math.min(first + PAGE_SIZE, total);
  const [from, to, of] = [first + 1, last, total].map((count) => count.toLocaleString("en"));
  $("tbody").replaceChildren(...view.matching.slice(first, last).map(tableRow));
  $("#shown").textContent = total ? `${from}–${to} of ${of}` : "Nothing matches";
  $("#previous").disabled = page === 0;
  $("#next").disabled = last === total;
}

function sortBy(header) {
  const { key } = header.dataset;
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const { compare } = new Intl.Collator("cs");
  for (const other of all("th")) other.removeAttribute("aria-sort");
  header.ariaSort = sign === 1 ? "ascending" : "descending";
  view.ordered = rows.toSorted((a, b) => !a[key] - !b[key] || sign * compare(a[key], b[key])); // empty cells last
  select();
}

// A field's bar shows the records that have it, then those that lack it, then all again.
function filterBy(bar) {
  const again = view.filter?.bar === bar;
  const missing = again && bar.dataset.kind === "field" && !view.filter.missing;
  view.filter = again && !missing || !bar ? null : { bar, missing, ...bar.dataset };
  for (const other of all(".bar")) other.ariaPressed = String(other === view.filter?.bar);
  $("#filter").hidden = !view.filter;
  if (view.filter) {
    const prefix = bar.dataset.kind !== "field" ? "" : missing ? "without: " : "with: ";
    $("#filter").textContent = `${prefix}${bar.querySelector(".label").textContent} ×`;
  }
  select();
}

// A company's details

async function recordOf(row) {
  const packed = all("script.details")[Math.floor(row.index / blockSize)].textContent;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const block = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  return block[row.index % blockSize];
}

function evidenceOf(entry) {
  const page = link(entry.page, entry.page.replace(/^https?:\/\/(www\.)?/, ""));
  const source = element("small", "", page, ` · ${entry.method} · ${Math.round(entry.confidence * 100)}% sure`);
  return element("blockquote", "", entry.text && element("mark", "", entry.text), source);
}

function valueText(value) {
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  return typeof value === "object" ? Object.entries(value).map((pair) => pair.join(" ")).join("\n") : String(value);
}

const isEmpty = (value) => value === null || value === "" || (typeof value === "object" && !Object.keys(value).length);

function fieldOf(record, name) {
  const many = Array.isArray(record[name]);
  const values = (many ? record[name] : [record[name]]).flatMap((value) => [
    element("p", "value", link(valueText(value))),
    ...(record.evidence[name] ?? []).filter((entry) => !many || entry.value === value).map(evidenceOf),
  ]);
  return [element("h3", "", labels[name]), ...values];
}

function factsOf(title, facts) {
  const stated = Object.entries(facts).filter(([, value]) => !isEmpty(value));
  const line = ([key, value]) => element("p", key === "flags" ? "warning" : "", `${labels[key] ?? spaced(key)}: `, link(valueText(value)));
  return stated.length ? [element("h3", "", title), ...stated.map(line)] : [];
}

async function showDetails(row, line) {
  view.chosen = row;
  $("tr.chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  const record = await recordOf(row);
  if (view.chosen !== row) return;
  const status = [spaced(record.status), record.status_detail].filter(Boolean).join(": ");
  $("#details").replaceChildren(
    Object.assign(element("button", "close", "×"), { onclick: hideDetails, ariaLabel: "Close" }),
    element("h1", "", row.name || row.id),
    element("p", "", link(record.url, record.id), " · ", element("span", record.status === "ok" ? "good" : "warning", status)),
    element("p", "", record.aliases.length ? `also ${record.aliases.join(", ")}` : ""),
    ...fields.filter((name) => !isEmpty(record[name])).flatMap((name) => fieldOf(record, name)),
    ...factsOf("ARES", record.register),
    ...record.listings.flatMap(({ id, ...listing }) => factsOf("Directory entry", listing)),
  );
  $("#details").hidden = false;
  $("#details").scrollTop = 0;
}

function hideDetails() {
  view.chosen = null;
  $("tr.chosen")?.classList.remove("chosen");
  $("#details").hidden = true;
}

$("#search").oninput = select;
$("#filter").onclick = () => filterBy(null);
$("#previous").onclick = () => turnTo(view.page - 1);
$("#next").onclick = () => turnTo(view.page + 1);
for (const header of all("th")) header.onclick = () => sortBy(header);
for (const bar of all(".bar")) bar.onclick = () => filterBy(bar);
document.onkeydown = (event) => { if (event.key === "Escape") hideDetails(); };
select();
