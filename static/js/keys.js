/** Names a key press as the commands do: "e", "@", "Space" or "Ctrl+Shift+D". Ctrl stands for ⌘ too. */
export function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // With Alt, or in another script, a letter key gives some other character.
  const letter = /^[a-z]$/i.test(key) ? key : /^Key/.test(code) && (/^\p{L}$/u.test(key) || key === "Dead") ? code.slice(3) : null;
  const isAltGraph = altKey && key.length === 1 && !letter; // How many keyboards type @.
  if (isAltGraph || !(ctrlKey || metaKey || altKey)) return key === " " ? "Space" : (letter?.toLowerCase() ?? key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", letter?.toUpperCase() ?? key].filter(Boolean).join("+");
}
