// Suggests which field or card of one note type becomes which of another.

/**
 * Returns, for each new name, the position of an old one or null. Equal names are paired first, and the rest in order.
 * @param {string[]} oldNames
 * @param {string[]} newNames
 * @returns {(number | null)[]}
 */
export function pairByName(oldNames, newNames) {
  const lowered = oldNames.map((name) => name.toLowerCase());
  const equal = newNames.map((name) => lowered.indexOf(name.toLowerCase()));
  const free = [...oldNames.keys()].filter((position) => !equal.includes(position));
  return equal.map((position) => (position >= 0 ? position : (free.shift() ?? null)));
}
