// Brings the stored cards up to date, and downloads only what has changed. It may be interrupted at any point.
import { api, ApiError } from "../api.js";
import { librariesFor } from "../card-libraries.js";
import { outbox } from "../outbox/outbox.js";
import { FORMAT } from "./types.js";

/** @import { Holdings } from "./holdings.js" */
/** @import { CardRecord, Content, NeededFile, Plan } from "./types.js" */

const CARDS_PER_REQUEST = 100;
const MAX_TEXT_LENGTH = 100_000_000;
const PARALLEL_FILES = 3;
const FILE_TIMEOUT_MS = 300_000;

/**
 * @param {Holdings} holdings
 * @param {{deck?: number, mediaBytes: number, onProgress: () => void}} options
 */
export async function download(holdings, { deck, mediaBytes, onProgress }) {
  // The server's reply includes these, so they need not be applied to it.
  const sent = outbox.log.filter((entry) => entry.status === "sent");
  const query = new URLSearchParams({ revision: holdings.plan?.revision ?? "", ...(deck && { deck: `${deck}` }) });
  /** @type {Plan | null} */
  const newPlan = (await api("GET", `offline/plan/?${query}`)).plan;
  if (newPlan && newPlan.format !== FORMAT) throw new Error("srsweb has been updated. Reload this page.");
  if (newPlan) {
    // A card whose schedule has changed is replaced first, because the new plan would misread its old record.
    const isRescheduled = (/** @type {Plan["cards"][0]} */ { id, version }) => (holdings.records.get(id)?.version ?? version) !== version;
    if (holdings.plan) await downloadCards(holdings, newPlan.cards.filter(isRescheduled), onProgress);
    await holdings.setPlan(newPlan);
    onProgress();
  }
  const outdated = (holdings.plan?.cards ?? []).filter(({ id, stamp }) => holdings.records.get(id)?.stamp !== stamp);
  // The first cards get their media before the other cards come, in case the connection does not last.
  for (const cards of [outdated.slice(0, CARDS_PER_REQUEST), outdated.slice(CARDS_PER_REQUEST)]) {
    await downloadCards(holdings, cards, onProgress);
    await downloadFiles(holdings, mediaBytes, onProgress);
  }
  await outbox.forget(sent);
}

/**
 * Returns the files that fit into the budget, for the earliest cards first. A card gets all its files or none.
 * @param {CardRecord[]} cards
 * @param {number} budgetBytes
 * @returns {Map<string, NeededFile>} By digest.
 */
export function filesWithin(cards, budgetBytes) {
  const chosen = new Map();
  let left = budgetBytes;
  for (const card of cards) {
    const more = new Map(card.files.filter(({ digest }) => !chosen.has(digest)).map((file) => [file.digest, file]));
    const bytes = [...more.values()].reduce((sum, { size }) => sum + size, 0);
    if (bytes > left) continue;
    left -= bytes;
    more.forEach((file, digest) => chosen.set(digest, file));
  }
  return chosen;
}

/**
 * @param {Holdings} holdings
 * @param {Plan["cards"]} wanted
 * @param {() => void} onProgress
 */
async function downloadCards(holdings, wanted, onProgress) {
  const stamps = new Map(wanted.map(({ id, stamp }) => [id, stamp]));
  let ids = [...stamps.keys()];
  while (ids.length) {
    const textLength = [...holdings.records.values()].reduce((sum, { length }) => sum + length, 0);
    if (textLength > MAX_TEXT_LENGTH) ids = ids.filter((id) => holdings.records.has(id));
    const asked = ids.slice(0, CARDS_PER_REQUEST);
    /** @type {{card: CardRecord, content: Content}[]} */
    const records = (await api("GET", `offline/cards/?${asked.map((id) => `id=${id}`).join("&")}`)).records;
    for (const { card, content } of records) {
      const html = content.question + content.answer;
      Object.assign(card, { stamp: stamps.get(card.id), length: html.length + content.css.length, libraries: librariesFor(html) });
    }
    await holdings.addCards(records);
    onProgress();
    // The reply leaves out deleted cards, and ends early if the cards are large.
    const lastId = records.at(-1)?.card.id;
    ids = ids.slice(lastId === undefined ? asked.length : ids.indexOf(lastId) + 1);
  }
}

/**
 * @param {Holdings} holdings
 * @param {number} budgetBytes
 * @param {() => void} onProgress
 */
async function downloadFiles(holdings, budgetBytes, onProgress) {
  const wanted = filesWithin(holdings.cards, budgetBytes);
  await holdings.keepOnlyFiles(wanted);
  const missing = [...wanted.values()].filter(({ digest }) => !holdings.digests.has(digest));
  const work = async () => {
    for (let file; (file = missing.shift()); ) {
      const bytes = await fetchFile(file, holdings.isOnDevice);
      if (bytes) await holdings.addFile(file.digest, bytes);
      onProgress();
    }
  };
  const results = await Promise.allSettled(Array.from({ length: PARALLEL_FILES }, work));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/**
 * Returns the file's bytes, or null if the server does not have them.
 * @param {NeededFile} file
 * @param {boolean} isForDevice Then a copy in the HTTP cache would only take up room.
 */
async function fetchFile({ digest, size }, isForDevice) {
  try {
    const signal = AbortSignal.timeout(FILE_TIMEOUT_MS);
    const response = await fetch(`/api/v1/offline/files/${digest}/`, { cache: isForDevice ? "no-store" : "default", signal });
    const bytes = await response.arrayBuffer();
    // The size also tells a file from the login page of a hotspot.
    return response.ok && bytes.byteLength === size ? bytes : null;
  } catch {
    throw new ApiError(0);
  }
}
