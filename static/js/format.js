const UNITS = [["year", 365 * 86400], ["month", 30.4 * 86400], ["day", 86400], ["hour", 3600], ["min", 60], ["sec", 1]];

/** Seconds as "10 min", "4 days" or "1.5 years". */
export function interval(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
  const scale = seconds < 10 * size ? 10 : 1;
  const number = Math.round((scale * seconds) / size) / scale;
  return size < 3600 ? `${number} ${unit}` : counted(number, unit);
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** An ISO day such as "2026-04-16", which belongs to no time zone. */
export const day = (iso, parts = { dateStyle: "medium" }) =>
  new Date(iso).toLocaleDateString(undefined, { ...parts, timeZone: "UTC" });
