// Without a service worker and a connection, a study page that is left cannot be opened again.
import { canOpenOffline } from "../offline/device.js";

/** @typedef {{problem: {status?: number} | null}} Connection */

/** @param {Connection} session */
export const cannotReopen = ({ problem }) => problem?.status === 0 && !canOpenOffline();

/** @param {Connection} session */
export function mayLeave(session) {
  return !cannotReopen(session) || confirm("Leave this page? You cannot go on studying until you are connected again.");
}
