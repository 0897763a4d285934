// Writes dates as the server's pages do, such as "31 Dec 2026", whatever the browser's language is.

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** @param {string} timeZone */
export function dateWriter(timeZone) {
  const numeric = /** @type {const} */ ({ year: "numeric", month: "numeric", day: "numeric", hour: "2-digit", minute: "2-digit" });
  const clock = new Intl.DateTimeFormat("en-GB", { ...numeric, hourCycle: "h23", timeZone });

  /** @param {string} iso A day, which belongs to no time zone, or an instant. */
  function partsOf(iso) {
    if (iso.includes("T")) return Object.fromEntries(clock.formatToParts(new Date(iso)).map(({ type, value }) => [type, value]));
    const [year, month, day] = iso.split("-");
    return { year, month, day };
  }

  /** @param {string} iso */
  return (iso, { withTime = false } = {}) => {
    const { year, month, day, hour, minute } = partsOf(iso);
    return `${Number(day)} ${MONTHS[Number(month) - 1]} ${year}${withTime && hour ? `, ${hour}:${minute}` : ""}`;
  };
}
