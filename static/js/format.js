const UNITS = [["y", 365 * 86400], ["mo", 30.4 * 86400], ["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];

/** Seconds as "10m", "4d" or "1.5y". */
export function interval(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
  return `${Math.round((10 * seconds) / size) / 10}${unit}`;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** An ISO day such as "2026-04-16", which belongs to no time zone. */
export const day = (iso, parts = { dateStyle: "medium" }) =>
  new Date(iso).toLocaleDateString(undefined, { ...parts, timeZone: "UTC" });
