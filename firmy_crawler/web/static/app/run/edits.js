// Takes corrections from a workbook that was downloaded and then edited in Excel.

import { h } from "shared/dom.js";
import { notice, toast } from "shared/notices.js";
import { t } from "shared/words.js";
import { reporting, upload } from "app/api.js";

const MOST_NOTES = 10;

/** What could not be taken is shown in `trouble`. */
export function editsButton(results, trouble) {
  const input = h("input", { type: "file", accept: ".xlsx,.csv", hidden: true });
  input.onchange = async () => {
    const taken = await reporting(trouble, async () => {
      const answer = await upload("edits", input.files[0]);
      await results.load();
      return answer;
    });
    input.value = "";
    if (!taken) return;
    toast(t("review.taken", taken));
    if (taken.notes.length)
      trouble.append(notice([...taken.notes.slice(0, MOST_NOTES), "…"].slice(0, taken.notes.length).join("\n")));
  };
  return h("div", input, h("button.plain", { onclick: () => input.click() }, t("review.edits")));
}
