// Keeps a card's scripts from new windows in WebKit, where the policy of realms.js must not be used: if any policy
// has 'strict-dynamic', WebKit lets scripts load from every host, whatever the other policies say.
//
// Frames are sandboxed before they load. Unlike a policy, this can be undone by a script written to defeat it.

const CHANGES = { subtree: true, childList: true, attributeFilter: ["sandbox"] };

/** @param {Element} frame */
function forbidScripts(frame) {
  frame.setAttribute("sandbox", "");
  // The attribute applies from the next load, which inserting the frame again begins.
  const { parentNode, nextSibling } = frame;
  frame.remove();
  parentNode?.insertBefore(frame, nextSibling);
}

export function sandboxNestedFrames() {
  const observer = new MutationObserver((records) => {
    const changed = records.flatMap((record) => (record.attributeName ? [record.target] : [...record.addedNodes]));
    for (const node of changed) {
      if (!(node instanceof Element)) continue;
      for (const frame of node.matches("iframe") ? [node] : node.querySelectorAll("iframe")) forbidScripts(frame);
    }
    observer.takeRecords(); // These are the changes just made.
  });
  observer.observe(document, CHANGES);
  const { attachShadow } = Element.prototype;
  /** @param {ShadowRootInit} options */
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    observer.observe(root, CHANGES);
    return root;
  };
}

/** Returns a policy under which no `javascript:` URL runs, or "" if the browser has no Trusted Types. */
export function policyAgainstScriptUrls() {
  /** @type {(text: string, type: string, sink: string) => string | null} */
  const allow = (text, _type, sink) => (sink === "Location href" ? null : text);
  const rules = { createHTML: allow, createScript: allow, createScriptURL: allow };
  return Reflect.get(window, "trustedTypes")?.createPolicy("default", rules) ? "require-trusted-types-for 'script'" : "";
}
