// Talks to the app's server. Every request carries the key from the page's own address.

import { embeddedJson, errorNotice, h, redraw, saveFile } from "shared/dom.js";
import { messageText, t } from "shared/words.js";

const key = new URLSearchParams(location.search).get("key");

/** Calls a route under `api/`, and returns its response. A refusal is thrown as an Error with the user's wording. */
async function request(path, query, options) {
  const response = await fetch(`api/${path}?${new URLSearchParams({ ...query, key })}`, options).catch(() => {
    throw new Error(t("app.gone"));
  });
  if (response.status === 403) throw new Error(t("app.gone")); // another start of the app has taken the port
  if (response.ok) return response;
  // The server words its refusals, and gives their `code` and `values`. Waitress's own answers are not JSON.
  const refusal = await response.json().catch(() => t("app.failed"));
  throw Object.assign(new Error(messageText(refusal)), { status: response.status, values: refusal.values });
}

const jsonPost = (body) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
});

export const get = async (path, query) => (await request(path, query)).json();
export const post = async (path, body = {}) => (await request(path, {}, jsonPost(body))).json();
export const download = async (path, body, name) =>
  saveFile(await (await request(path, {}, jsonPost(body))).blob(), name);

/** Posts a file, and returns the JSON answer. A file that is too large is refused without being sent. */
export async function upload(path, file) {
  const { megabytes } = embeddedJson("settings");
  if (file.size >= megabytes * 1e6) throw new Error(t("list.too_large", { name: file.name, megabytes }));
  return (await request(path, { name: file.name }, { method: "POST", body: file })).json();
}

/** Runs `work` and returns its result. If it throws, shows the error in `errorBox` and returns undefined. */
export async function showingErrors(errorBox, work) {
  try {
    const result = await work();
    redraw(errorBox);
    return result;
  } catch (error) {
    if (errorBox.textContent !== error.message) redraw(errorBox, errorNotice(error.message));
  }
}

/** Repeats `work` until `signal` ends. Slow work is repeated less often, so that it leaves the crawl its processor. */
export async function poll(work, signal, milliseconds = 700) {
  while (!signal.aborted) {
    const started = performance.now();
    await work();
    await new Promise((resolve) => setTimeout(resolve, Math.max(milliseconds, 3 * (performance.now() - started))));
  }
}

/** Wraps an async function so that only its latest call settles. The promises of earlier calls stay pending. */
export function latestOnly(ask) {
  let latest;
  return async (...args) => {
    const promise = (latest = ask(...args));
    await promise.catch(() => {});
    return promise === latest ? promise : new Promise(() => {});
  };
}

export const loading = () => h("p.empty", t("app.loading"));
