// Whose page this is, and what that learner has chosen to keep on this device.
import { resultOf } from "../database.js";
import { store, stored } from "../dom.js";
import { DATABASE_NAME, DeviceStore } from "./card-store.js";

export const MEGABYTE = 1_000_000;
const DEFAULT_MEDIA_MEGABYTES = 200;
const { dataset } = document.body;

/** Whether the service worker has supplied this page, because the server could not be reached. */
export const isStoredPage = "stored" in dataset;
if (isStoredPage) dataset.user = stored("learner", "");
/** The id of the user, or "" if nobody is logged in. */
export const learner = dataset.user ?? "";

const isLastLearner = () => learner !== "" && stored("learner", "") === learner;
/** @returns {{mediaMegabytes: number} | null} */
const choice = () => stored(`keeps-cards:${learner}`, null);

export const keepsCards = () => isLastLearner() && choice() !== null;
export const mediaMegabytes = () => choice()?.mediaMegabytes ?? DEFAULT_MEDIA_MEGABYTES;

/** @param {number} megabytes */
export function keepCards(megabytes) {
  store(`keeps-cards:${learner}`, { mediaMegabytes: megabytes });
  navigator.storage?.persist(); // Otherwise the browser may delete the data when space is short.
  dispatchEvent(new Event("keepchange"));
}

export async function stopKeepingCards() {
  store(`keeps-cards:${learner}`, null);
  dispatchEvent(new Event("keepchange"));
  await deleteCards();
}

/** Removes the last learner's cards. Their choice stays, and so does whatever waits in their outbox. */
export async function forgetLearner() {
  store("learner", "");
  await deleteCards();
}

/** Makes room for an answer. The media are downloaded again when there is room for them. */
export async function freeSpace() {
  if (keepsCards()) await new DeviceStore().deleteAllFiles().catch(() => {});
}

const deleteCards = () => resultOf(indexedDB.deleteDatabase(DATABASE_NAME)).catch(() => {});

/** Whether a service worker has stored the app, so that its pages open without the server. */
export const canOpenOffline = () => Boolean(navigator.serviceWorker?.controller?.scriptURL.endsWith("?app"));

// The login page means that the last login has ended, be it by logging out or by a new password elsewhere.
const lastLearner = stored("learner", "");
if (lastLearner && (learner ? learner !== lastLearner : "asksForLogin" in dataset)) forgetLearner();
if (learner) store("learner", learner);

addEventListener("storage", ({ key }) => {
  if (key === "srsweb:learner" || key === `srsweb:keeps-cards:${learner}`) dispatchEvent(new Event("keepchange"));
});
