// Draws the masks of an image occlusion card. The image stays hidden until they are in place.
const ROLES = { cloze: "mask-active", "cloze-inactive": "mask-other", "cloze-highlight": "mask-revealed" };
const ANGLES_PER_TURN = 10000;

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

/** The data holds fractions of the image's width and height. */
function shape(data, width, height) {
  const [x, y] = [(data.left ?? 0) * width, (data.top ?? 0) * height];
  const turned = { transform: `rotate(${(360 * (data.angle ?? 0)) / ANGLES_PER_TURN} ${x} ${y})` };
  if (data.shape === "ellipse") {
    const [rx, ry] = [data.rx * width, data.ry * height];
    return svg("ellipse", { cx: x + rx, cy: y + ry, rx, ry, ...turned });
  }
  if (data.shape === "polygon") {
    const points = (data.points ?? "").trim().split(/\s+/).map((pair) => pair.split(",").map(Number));
    const [leastX, leastY] = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
    const moved = points.map(([px, py]) => `${x + (px - leastX) * width},${y + (py - leastY) * height}`);
    return svg("polygon", { points: moved.join(" ") });
  }
  if (data.shape === "text") {
    const size = (data.fontSize ? data.fontSize * height : 40) * (data.scale ?? 1);
    const label = svg("text", { x, y, "font-size": size, ...turned });
    label.append(...(data.text ?? "").split("\n").map((textContent, line) => Object.assign(svg("tspan", { x, y: y + 1.2 * size * line }), { textContent })));
    return label;
  }
  return svg("rect", { x, y, width: data.width * width, height: data.height * height, ...turned });
}

export function drawMasks() {
  const container = document.getElementById("image-occlusion-container");
  const image = container?.querySelector("img");
  if (!image || container.querySelector(".occlusion-masks")) return;
  if (!image.complete) return ["load", "error"].forEach((type) => image.addEventListener(type, drawMasks, { once: true }));
  const [width, height] = [image.naturalWidth || 1, image.naturalHeight || 1];
  const masks = svg("svg", { class: "occlusion-masks", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" });
  for (const { dataset, className } of document.querySelectorAll("div[data-shape]")) {
    const role = dataset.shape === "text" ? "mask-label" : ROLES[className];
    if (role === "mask-other" && dataset.occludeinactive !== "1") continue;
    const mask = shape(dataset, width, height);
    mask.setAttribute("class", role);
    if (dataset.fill) mask.style.setProperty("--fill", dataset.fill);
    role === "mask-other" ? masks.prepend(mask) : masks.append(mask); // The asked mask lies on top.
  }
  container.append(masks);
  container.classList.add("masked");
  document.getElementById("toggle")?.addEventListener("click", () => masks.classList.toggle("off"));
}
