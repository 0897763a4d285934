// The script libraries that cards may need. The page fetches them, because the card frame has no cache.

const LIBRARIES = {
  jquery: { path: "../vendor/jquery/jquery.min.js", neededBy: /\$[(.]|jQuery|<script[^>]+src/ },
  mathjax: { path: "../vendor/mathjax/tex-svg-full.js", neededBy: /\\[([]|MathJax/ },
};
/** @type {Map<string, Promise<string | null>>} */
const sources = new Map();

/** @param {string} html */
export function librariesFor(html) {
  return Object.entries(LIBRARIES).flatMap(([name, { neededBy }]) => (neededBy.test(html) ? [name] : []));
}

/**
 * Returns the library's source, or null if it cannot be fetched now. The page keeps it from then on.
 * @param {string} name
 */
export function librarySource(name) {
  const { path } = LIBRARIES[/** @type {keyof LIBRARIES} */ (name)];
  const source =
    sources.get(name) ??
    fetch(new URL(path, import.meta.url))
      .then((response) => (response.ok ? response.text() : Promise.reject(new Error(response.statusText))))
      .catch(() => {
        sources.delete(name);
        return null;
      });
  sources.set(name, source);
  return source;
}
