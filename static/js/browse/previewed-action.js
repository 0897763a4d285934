// A dialog for a bulk action that shows what the action will do before it can be applied.
import { api } from "../api.js";
import { latest, showProblem } from "../dom.js";
import { find } from "../elements.js";

/**
 * @typedef {object} Selection
 * @property {string} what Names the chosen cards for the learner.
 * @property {object} cards Names them for the API.
 * @property {(body: object) => Promise<void>} act Applies a bulk action to them.
 */

/**
 * @param {Selection} selection
 * @param {object} body
 * @returns {Promise<any>}
 */
export const requestPreview = ({ cards }, body) => api("POST", "cards/bulk/preview/", { ...body, ...cards }, { patient: true });

/**
 * @param {HTMLDialogElement} dialog
 * @param {Selection} selection
 * @param {() => object | null} readBody Gives the action that the form describes, or null while it is incomplete.
 * @param {(reply: any) => {content: Node[], canApply: boolean}} describe
 */
export function showPreviewedAction(dialog, selection, readBody, describe) {
  const [form, box, problem, button] = ["form", ".action-preview", ".error", ".primary"].map((selector) => find(dialog, selector));
  /** @type {object | null} This is the action whose preview is showing. */
  let previewed = null;

  /** @param {{body: object | null, reply?: any, error?: Error}} result */
  function show({ body, reply, error }) {
    const { content, canApply } = reply ? describe(reply) : { content: [], canApply: false };
    if (JSON.stringify(body) !== JSON.stringify(readBody())) return;
    previewed = canApply ? body : null;
    box.replaceChildren(...content);
    box.ariaBusy = false;
    button.disabled = !previewed;
    showProblem(problem, error);
  }

  async function load() {
    const body = readBody();
    return body ? requestPreview(selection, body).then((reply) => ({ body, reply }), (error) => ({ body, error })) : { body };
  }

  const refresh = latest(load, show, 300);
  form.oninput = () => {
    [previewed, button.disabled, box.ariaBusy] = [null, true, true];
    refresh();
  };
  form.onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (!previewed || button.disabled) return;
    button.disabled = true;
    try {
      await selection.act(previewed);
      dialog.close();
    } catch (error) {
      showProblem(problem, error);
      button.disabled = !previewed;
    }
  };
  find(dialog, ".scope").textContent = `Applies to: ${selection.what}`;
  box.replaceChildren();
  showProblem(problem, null);
  form.oninput();
  dialog.showModal();
}

/**
 * Returns all note types, and those of the chosen cards with their counts.
 * @param {Selection} selection
 * @param {string} action
 * @returns {Promise<{all: any[], chosen: any[]}>}
 */
export async function loadNoteTypes(selection, action) {
  const [{ results: all }, { note_types: counts }] = await Promise.all([api("GET", "note-types/?page_size=1000"), requestPreview(selection, { action })]);
  const chosen = counts.map((/** @type {{id: number}} */ count) => ({ ...all.find((/** @type {{id: number}} */ each) => each.id === count.id), ...count }));
  return { all, chosen: chosen.filter((/** @type {{label?: string}} */ each) => each.label) };
}
