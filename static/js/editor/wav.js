// Writes sound as a WAV file, which every browser and every Anki app can play. Browsers record in other formats.

const HEADER_BYTES = 44;

/**
 * @param {Float32Array} samples One channel, from -1 to 1.
 * @param {number} rate Samples a second.
 */
export function wavFile(samples, rate) {
  const view = new DataView(new ArrayBuffer(HEADER_BYTES + 2 * samples.length));
  const words = { 0: "RIFF", 8: "WAVEfmt ", 36: "data" };
  for (const [at, word] of Object.entries(words)) [...word].forEach((letter, index) => view.setUint8(Number(at) + index, letter.charCodeAt(0)));
  // These are the sizes of the file, of the format block and of the data, and the samples and bytes a second.
  const longNumbers = { 4: view.byteLength - 8, 16: 16, 40: 2 * samples.length, 24: rate, 28: 2 * rate };
  for (const [at, number] of Object.entries(longNumbers)) view.setUint32(Number(at), number, true);
  // The sound is uncompressed, and has one channel with 2 bytes or 16 bits for each sample.
  const shortNumbers = { 20: 1, 22: 1, 32: 2, 34: 16 };
  for (const [at, number] of Object.entries(shortNumbers)) view.setUint16(Number(at), number, true);
  samples.forEach((sample, index) => view.setInt16(HEADER_BYTES + 2 * index, 32767 * Math.max(-1, Math.min(1, sample)), true));
  return view.buffer;
}
