// Starts from the user's own list, and shows first how its columns were understood.

import { embeddedJson, errorNotice, h, notice, redraw } from "shared/dom.js";
import { messageText, t } from "shared/words.js";
import { get, latestOnly, loading, post, showingErrors, upload } from "app/api.js";
import { checkbox, exampleButton, persistOverReload } from "app/start/fields.js";

const { megabytes } = embeddedJson("settings");
const ROLES = [
  "none",
  "website",
  "name",
  "company_in",
  "address",
  "house_number",
  "town",
  "postcode",
  "phone",
  "email",
];

/** Returns the form with the drop zone and the preview of the list's columns. */
export function listForm(demo) {
  const input = h("input", {
    type: "file",
    accept: ".xlsx,.xlsm,.xlsb,.xls,.ods,.csv,.tsv,.txt",
    onchange: () => uploadFile(input.files[0]),
  });
  const invitation = h("strong", t("list.drop"));
  const zone = h("label.drop", input, invitation, h("small", t("list.formats", { megabytes })));
  const [errorBox, preview] = [h("div"), h("div.fields")];
  const find = checkbox(t("list.find"), true, "find");
  const latest = latestOnly((ask) => ask());
  let chosen = null; // the `upload`, the user's `settings` for it, and whether it `isUsable`

  const readAgain = (upload, settings, focused) =>
    showPreview(() => get(`lists/${upload}`, listArguments(settings)), settings, focused);

  /**
   * Shows the preview of the list that `ask()` resolves to. `settings` has the chosen sheet, and pairs of a header and
   * the role that the user gave it. `focused` is the label of the menu that keeps the focus.
   */
  async function showPreview(ask, settings = { roles: [], sheet: "" }, focused = null) {
    chosen = null;
    // While a menu's choice is read, and if it is refused, the menus stay, so that it can be taken back.
    if (!focused) redraw(preview, loading());
    const list = await showingErrors(errorBox, () => latest(ask));
    if (!list && focused) return;
    const changeSettings = (change, label) => readAgain(list.upload, { ...settings, ...change }, label);
    const setRole = (header, role) => {
      // Only one column holds the websites, the names or the IČOs, so the column that had the role gives it up.
      const kept = settings.roles.filter(([, had]) => had !== role || ["none", "phone", "email"].includes(role));
      changeSettings({ roles: [...new Map([...kept, [header, role]])] }, header);
    };
    const setSheet = (sheet) => changeSettings({ roles: [], sheet }, t("list.sheet"));
    const isUsable = list?.columns.some(({ role }) => ["website", "email", "name", "company_in"].includes(role));
    chosen = list && { upload: list.upload, settings, isUsable };
    invitation.textContent = t(list ? "list.another" : "list.drop");
    zone.classList.toggle("small", Boolean(list));
    redraw(
      preview,
      list && [
        !isUsable && errorNotice(t("list.unusable")),
        h(
          "strong",
          { role: "status" },
          t("list.rows", { name: list.name, count: list.rows, sites: list.with_website }),
        ),
        list.warnings.map((warning) => notice(messageText(warning))),
        list.sheets.length > 1 && sheetChoice(list.sheets, settings.sheet, setSheet),
        columnTable(list.columns, setRole),
        list.with_website < list.rows && find.element,
      ],
    );
    [...preview.querySelectorAll("select")].find((select) => select.ariaLabel === focused)?.focus();
  }

  /** Uploads a chosen or dropped file, and shows its preview. */
  async function uploadFile(file) {
    if (!file) return;
    await showPreview(() => upload("lists", file));
    input.value = ""; // so that the same file, saved again, counts as a change
  }

  // The whole page accepts a drop, since a file that missed the zone would otherwise replace the app in this tab.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (zone.isConnected) uploadFile(event.dataTransfer.files[0]);
  });

  function values() {
    if (!chosen) throw new Error(t("list.missing"));
    if (!chosen.isUsable) throw new Error(t("list.choose_column"));
    return { upload: chosen.upload, ...listArguments(chosen.settings), find: find.input.checked };
  }

  const kept = persistOverReload("list", () => chosen);
  if (kept) readAgain(kept.upload, kept.settings);

  const example = demo && exampleButton(t("list.example"), () => showPreview(() => post("lists/example")));
  return { element: h("div.fields", zone, example, errorBox, preview), values };
}

/** Returns the user's choice of sheet and column roles as the crawl's arguments. */
function listArguments({ roles, sheet }) {
  return { read_as: roles.map(([header, role]) => `${header}=${role}`).join(", "), sheet };
}

/** Returns the table of the list's columns, each with a menu of roles and its first cells. */
function columnTable(columns, setRole) {
  const roles = ROLES.map((role) => [role, t(`roles.${role}`)]);
  const line = ({ header, role, samples }) =>
    h(
      "tr",
      h("td", h("strong", header)),
      h(
        "td",
        menu(header, roles, role ?? "none", (picked) => setRole(header, picked)),
      ),
      h("td.quiet", samples.join(" · ")),
    );
  const header = ["column", "role", "sample"].map((each) => h("th", { scope: "col" }, t(`list.${each}`)));
  return h("div.card", h("table.simple.columns", h("thead", h("tr", header)), h("tbody", columns.map(line))));
}

/** Returns the menu of the workbook's sheets. `sheets` are pairs of a name and whether it is read by default. */
function sheetChoice(sheets, sheet, setSheet) {
  const read = sheets.filter(([, isRead]) => isRead).map(([name]) => name);
  const all = sheet ? t("list.all_sheets") : `${t("list.all_sheets")}: ${read.join(", ")}`;
  const options = [["", all], ...sheets.map(([name]) => [name, name])];
  return h("label.row", t("list.sheet"), menu(t("list.sheet"), options, sheet, setSheet));
}

/** Returns a menu. `options` are pairs of a value and its text. */
function menu(label, options, current, onPick) {
  return h(
    "select",
    { "aria-label": label, onchange: (event) => onPick(event.target.value) },
    options.map(([value, words]) => h("option", { value, selected: value === current }, words)),
  );
}
