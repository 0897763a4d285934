// Packs files into a ZIP archive without compressing them. An archive can have 65,535 files and 4 GB.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});
const [VERSION, NAME_IS_UTF8, FIRST_OF_JANUARY_1980] = [20, 0x800, 0x21];

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[index]) & 0xff];
  return ~crc >>> 0;
}

/** @param {number[]} numbers */
const shorts = (...numbers) => numbers.flatMap((number) => [number & 0xff, (number >>> 8) & 0xff]);
/** @param {number[]} numbers */
const longs = (...numbers) => numbers.flatMap((number) => shorts(number, number >>> 16));

/** @param {Map<string, Blob>} files By their paths. */
export async function zip(files) {
  /** @type {BlobPart[]} */
  const parts = [];
  const index = [];
  let offset = 0;
  for (const [path, file] of files) {
    const name = new TextEncoder().encode(path);
    const checksum = crc32(new Uint8Array(await file.arrayBuffer()));
    const description = [...shorts(VERSION, NAME_IS_UTF8, 0, 0, FIRST_OF_JANUARY_1980), ...longs(checksum, file.size, file.size), ...shorts(name.length, 0)];
    const header = Uint8Array.of(...longs(0x04034b50), ...description, ...name);
    index.push(Uint8Array.of(...longs(0x02014b50), ...shorts(VERSION), ...description, ...shorts(0, 0, 0), ...longs(0, offset), ...name));
    parts.push(header, file);
    offset += header.length + file.size;
  }
  const indexLength = index.reduce((sum, entry) => sum + entry.length, 0);
  const end = Uint8Array.of(...longs(0x06054b50), ...shorts(0, 0, files.size, files.size), ...longs(indexLength, offset), ...shorts(0));
  return new Blob([...parts, ...index, end]);
}
