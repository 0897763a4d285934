// Tells the server's time, although this device's clock may be wrong or may be changed while it is offline.
import { api } from "./api.js";
import { store, stored } from "./dom.js";

const TOLERANCE_MS = 5000; // A smaller gap says more about the network than about the clock.
const MEASURE_AGAIN_AFTER_MS = 10_000;

/**
 * @typedef {object} Clock
 * @property {number} offsetMs How far the device's clock is behind.
 * @property {number} measuredMs The server's time when that was measured.
 * @property {number} latestMs The latest time that has been given to an entry since.
 * @property {boolean} isTrusted False if the offset was never measured, or the clock has jumped back since.
 */
/**
 * @typedef {object} Stamp What was known of the time when something happened.
 * @property {number} atMs The server's time, as well as it was known.
 * @property {number} deviceMs
 * @property {number} notBeforeMs
 * @property {boolean} isTrusted
 * @property {number} [pageBeganMs] The device's time less the page's age. Setting the clock changes it.
 */

/** @type {Clock} */
const NEVER_MEASURED = { offsetMs: 0, measuredMs: 0, latestMs: 0, isTrusted: false };
/** @type {Clock} */
let clock = stored("clock", NEVER_MEASURED);
let measuredOnDeviceMs = -Infinity;

const pageBeganMs = () => Date.now() - performance.now();

/** Returns the server's time. It never goes back. */
export function now() {
  const jumpMs = clock.latestMs - (Date.now() + clock.offsetMs);
  if (jumpMs > TOLERANCE_MS) clock = { ...clock, offsetMs: clock.offsetMs + jumpMs, isTrusted: false };
  return Math.max(clock.latestMs, Date.now() + clock.offsetMs);
}

/** @returns {Stamp} */
export function stampNow() {
  const atMs = now();
  store("clock", (clock = { ...clock, latestMs: atMs }));
  const { measuredMs, isTrusted } = clock;
  return { atMs, deviceMs: Date.now(), notBeforeMs: measuredMs, isTrusted, pageBeganMs: pageBeganMs() };
}

/** Asks the server for its time, unless that was done a moment ago. It throws if the server does not answer. */
export async function measureClock() {
  const askedMs = Date.now();
  if (Math.abs(askedMs - measuredOnDeviceMs) < MEASURE_AGAIN_AFTER_MS) return;
  const { now_ms: serverMs } = await api("GET", "offline/status/");
  measuredOnDeviceMs = Date.now();
  const isRight = serverMs > askedMs - TOLERANCE_MS && serverMs < measuredOnDeviceMs + TOLERANCE_MS;
  const offsetMs = isRight ? 0 : Math.round(serverMs - (askedMs + measuredOnDeviceMs) / 2);
  store("clock", (clock = { offsetMs, measuredMs: serverMs, latestMs: 0, isTrusted: true }));
}

/**
 * Returns the server's time for each stamp. Call `measureClock` first.
 *
 * The device's clock may have been set between a stamp and now, so either the offset of then or that of now is
 * right. The time must lie between the last contact with the server and the following stamp.
 * @param {Stamp[]} stamps In the order in which they were made.
 */
export function serverTimes(stamps) {
  let latestMs = Date.now() + clock.offsetMs;
  const newestFirst = stamps.toReversed().map((stamp) => {
    const byPresentOffset = stamp.deviceMs + clock.offsetMs;
    const isSameClock = Math.abs((stamp.pageBeganMs ?? 0) - pageBeganMs()) < TOLERANCE_MS;
    const guesses = stamp.isTrusted && !isSameClock ? [stamp.atMs, byPresentOffset] : [byPresentOffset, stamp.atMs];
    const fitting = guesses.find((ms) => ms > stamp.notBeforeMs - TOLERANCE_MS && ms < latestMs + TOLERANCE_MS);
    latestMs = Math.min(fitting ?? Math.max(stamp.atMs, stamp.notBeforeMs), latestMs);
    return latestMs;
  });
  return newestFirst.reverse();
}
