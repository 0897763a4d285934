// Saving, renaming, replacing and deleting searches.
import { api } from "../api.js";
import { ask, showMenu } from "../cards/dialogs.js";
import { element, toast } from "../dom.js";

/**
 * @typedef {{id: number, name: string, q: string, order: string}} SavedSearch
 * @typedef {{q: string, order: string}} View
 */

/** @param {Error} error */
const report = (error) => toast(error.message);
/** @param {string} value */
const nameBox = (value) => element("input", { value, maxLength: 100 });

/** @returns {Promise<SavedSearch[]>} */
export const loadSearches = async () => (await api("GET", "searches/?page_size=1000")).results;

/**
 * @param {View} view
 * @param {() => Promise<void>} onChange
 */
export function saveSearch({ q, order }, onChange) {
  const help = "It will be listed above your decks and tags, on all your devices.";
  ask({ title: "Save this search", label: "Name", control: nameBox(""), help }, async (/** @type {string} */ name) => {
    const saved = await api("POST", "searches/", { name, q, order });
    await onChange();
    toast(`Saved the search “${saved.name}”.`);
  });
}

/**
 * @param {SavedSearch} search
 * @param {View} view What the list shows now.
 * @param {() => Promise<void>} onChange
 */
export function showSearchMenu({ id, ...before }, { q, order }, onChange) {
  const path = `searches/${id}/`;

  /**
   * @param {Promise<unknown>} request
   * @param {string} message
   * @param {() => Promise<unknown>} takeBack
   */
  async function change(request, message, takeBack) {
    await request;
    await onChange();
    const onclick = () => takeBack().then(onChange).then(() => toast("The saved search is as it was before."), report);
    toast(message, element("button", { className: "link", onclick }, "Undo"));
  }
  const restore = () => api("PATCH", path, before);
  /** @param {string} name */
  const rename = (name) => change(api("PATCH", path, { name }), "Renamed the search.", restore);
  const replace = () => change(api("PATCH", path, { q, order }), `“${before.name}” now has the current search.`, restore);
  const remove = () => change(api("DELETE", path), `Deleted the search “${before.name}”.`, () => api("POST", "searches/", before));

  showMenu(before.name, [
    { label: "Rename", run: () => ask({ title: "Rename this search", label: "Name", control: nameBox(before.name) }, rename) },
    { label: "Replace", help: "Keep the name, but use the search that is showing now.", run: () => replace().catch(report) },
    { label: "Delete", help: "No cards are deleted.", className: "danger", run: () => remove().catch(report) },
  ]);
}
