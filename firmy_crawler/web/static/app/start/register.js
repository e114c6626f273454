// Starts from the state's register, by trade, place, size and age, and says beforehand how many firms that means.

import { h, redraw } from "shared/dom.js";
import { day, language, t } from "shared/words.js";
import { get, latestOnly, reporting, upload } from "app/api.js";
import { checkbox, exampleButton, keptOverReload, liveCount, textField } from "app/start/fields.js";
import { suggest } from "app/start/suggestions.js";

const SIZES = ["1-9", "10-49", "50-249", "250+", "10+", "50+"];
const LEFT_OUT = ["size_unstated", "code_too_short", "both_uncertain", "trade_unknown"];

const byName = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));

export function registerForm(demo) {
  const texts = byName(["what", "where", "staff", "founded"], (name) =>
    textField(`register-${name}`, t(`register.${name}`), t(`register.${name}_hint`), { required: false }),
  );
  const choices = byName(["sole_traders", "uncertain"], (name) => checkbox(t(`register.${name}`), false, name));
  const directors = checkbox(t("register.directors"), false, "directors");
  const exclusion = exclusionField();
  const criteria = () => ({
    ...byName(Object.keys(texts), (name) => texts[name].input.value),
    ...byName(Object.keys(choices), (name) => choices[name].input.checked),
  });
  const isEmpty = () => !Object.values(texts).some(({ input }) => input.value.trim());

  let confirmed; // the criteria to which the user has said yes
  function confirmation(found, asked) {
    const label = found.counts ? t("register.confirm", found) : t("register.confirm_unknown", found);
    const { input, element } = checkbox(label, confirmed === asked);
    input.required = Boolean(found.counts); // without counts, the selection may well be small
    input.onchange = () => (confirmed = input.checked && asked);
    return element;
  }

  const fields = { ...texts, ...choices };
  const inputs = byName(Object.keys(fields), (name) => fields[name].input);
  const count = liveCount(inputs, "register/trades/all", async () => {
    if (isEmpty()) return null;
    const asked = criteria();
    const found = await get("register", asked);
    return [
      found.counts ? description(found, asked.uncertain) : h("p.quiet", t("register.absent")),
      found.needs_confirmation && confirmation(found, JSON.stringify(asked)),
    ];
  });

  suggest(texts.what.input, (typed) => get("register/trades", { typed, language }));
  suggest(texts.where.input, (typed) => get("areas", { typed }));
  suggest(texts.staff.input, (typed) =>
    SIZES.filter((size) => size.startsWith(typed) && size !== typed).map((text) => ({ text })),
  );
  const example =
    demo &&
    exampleButton(t("places.example"), () => {
      for (const [name, { input }] of Object.entries(texts)) input.value = demo.register[name] ?? "";
      count.update();
    });

  async function values() {
    if (isEmpty()) throw new Error(t("register.missing"));
    if (!(await count.update())) return null;
    const confirm = confirmed === JSON.stringify(criteria());
    return { ...criteria(), confirm, directors: directors.input.checked, exclude: exclusion.value() };
  }

  const element = h(
    "div.fields",
    h("div.pair", texts.what.element, texts.where.element),
    h("div.pair", texts.staff.element, texts.founded.element),
    example,
    Object.values(choices).map((choice) => choice.element),
    exclusion.element,
    directors.element,
  );
  return { element, count: count.element, values };
}

function description({ counts, snapshot, is_cut_short }, takesUncertain) {
  const reasons = (takesUncertain ? ["trade_unknown"] : LEFT_OUT).filter((reason) => counts[reason]);
  return [
    h("strong", t("register.count", { count: counts.selected })),
    reasons.map((reason) => h("p.quiet", t(`register.${reason}`, { count: counts[reason] }))),
    snapshot && h("p.quiet", t(is_cut_short ? "register.cut_short" : "register.snapshot", { day: day(snapshot) })),
  ];
}

/** The list of companies to leave out. A file that could not be read stops the start, since it was meant to count. */
function exclusionField() {
  const input = h("input", { id: "register-exclude", type: "file", hidden: true, onchange: () => take(input.files[0]) });
  const [chosen, trouble] = [h("div.row"), h("div")];
  const latest = latestOnly((file) => upload("register/exclusions", file));
  let list = keptOverReload("exclude", () => list); // `{ name, upload }`, with no upload until it has been read

  async function take(file) {
    show(file && { name: file.name });
    input.value = "";
    const read = await reporting(trouble, () => file && latest(file));
    if (read && list) list.upload = read.upload;
  }

  function show(next) {
    list = next;
    const button = (selector, name, onclick) => h(selector, { type: "button", onclick, "data-key": name }, t(name));
    redraw(
      chosen,
      button("button", "register.choose_file", () => input.click()),
      list && [h("span", list.name), button("button.plain", "review.remove", () => take(null))],
    );
  }

  function value() {
    if (list && !list.upload) throw new Error(t("register.exclude_unread"));
    return list?.upload ?? "";
  }

  show(list);
  const label = h("label", { htmlFor: input.id }, t("register.exclude"));
  return { element: h("div.field", label, input, chosen, h("small", t("register.exclude_hint")), trouble), value };
}
