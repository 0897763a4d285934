// Sends a bulk action or an undo, and waits for its job if the server makes one.
import { api } from "../api.js";

const POLL_MS = 1000;

/** @typedef {{id: number, label: string, count: number, undone: boolean, left: number, left_message: string}} Change */

/**
 * @param {string} path
 * @param {object | undefined} body
 * @param {(text: string) => void} onProgress
 * @returns {Promise<Change>}
 */
export async function requestChange(path, body, onProgress) {
  const reply = await api("POST", path, body, { patient: true });
  if (!("status" in reply)) return reply;
  let job = reply;
  while (job.status === "queued" || job.status === "running") {
    onProgress(job.status === "queued" ? "Waiting to start…" : `${job.stage || "Starting"}… ${Math.round(100 * job.progress)}%`);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await api("GET", `jobs/${job.id}/`).catch((error) => {
      if (error.status === 0 || error.status >= 500) return job; // The job goes on without this page.
      throw error;
    });
  }
  if (job.status !== "done") throw new Error(job.error || "It was cancelled before it changed anything.");
  return api("GET", `changes/${job.result.change}/`);
}

/**
 * Says what a change, or its undo, has done.
 * @param {Change} change
 */
export function describeChange({ label, undone, left, left_message: leftMessage }) {
  if (!undone) return `${label}.`;
  return left ? `Partly undone: ${label}. ${leftMessage}` : `Undone: ${label}.`;
}
