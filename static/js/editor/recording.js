// Records sound from the microphone, in a dialog.
import { $ } from "../dom.js";
import { wavFile } from "./wav.js";

const MAX_SECONDS = 300;
const SAMPLE_RATE = 24000; // This is enough for speech.
/** @type {Record<string, string>} */
const CAUSES = {
  NotAllowedError: "The browser does not let this site use the microphone. Allow it in the browser’s settings for this site.",
  NotFoundError: "No microphone was found.",
};
let isRecording = false;

/** @returns {Promise<File | null>} The recording, or null if the learner cancelled it. */
export async function record() {
  if (!navigator.mediaDevices || !window.MediaRecorder) {
    throw new Error("Browsers record only on an https:// address, or on the server’s own computer. You can record with another app, and add that file.");
  }
  if (isRecording) return null;
  isRecording = true;
  /** @type {MediaStream | undefined} */
  let microphone;
  try {
    microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
      throw new Error(CAUSES[error.name] ?? "The microphone cannot be used now.");
    });
    const recorded = await recordInDialog(new MediaRecorder(microphone));
    return recorded && (await asWav(recorded));
  } finally {
    isRecording = false;
    for (const track of microphone?.getTracks() ?? []) track.stop();
  }
}

/** @param {MediaRecorder} recorder */
async function recordInDialog(recorder) {
  const dialog = document.body.appendChild($("#recording-template").content.firstElementChild.cloneNode(true));
  /** @type {Promise<Blob>} The data comes when the recorder stops, which it also does if the microphone is unplugged. */
  const data = new Promise((resolve) => recorder.addEventListener("dataavailable", (event) => resolve(event.data)));
  const began = performance.now();
  const timer = setInterval(() => {
    const seconds = Math.floor((performance.now() - began) / 1000);
    $("[role=timer]", dialog).textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (seconds >= MAX_SECONDS || recorder.state === "inactive") dialog.close("keep");
  }, 200);
  dialog.addEventListener("keydown", (/** @type {Event} */ event) => event.stopPropagation());
  recorder.start();
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  clearInterval(timer);
  recorder.stop();
  dialog.remove();
  return dialog.returnValue === "keep" ? data : null;
}

/** @param {Blob} recorded */
async function asWav(recorded) {
  const decoding = new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(await recorded.arrayBuffer());
  const sound = await decoding.catch(() => Promise.reject(new Error("Nothing was recorded. Try again, and speak before you press Stop.")));
  return new File([wavFile(sound.getChannelData(0), sound.sampleRate)], "recording.wav", { type: "audio/wav" });
}
