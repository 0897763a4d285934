// In the note editor, shows an image occlusion note's picture and masks in place of the two fields that hold them.
import { api } from "../api.js";
import { $, toast } from "../dom.js";
import { find } from "../elements.js";
import { MaskDialog } from "./dialog.js";
import { drawShape, fitToText, svg } from "./drawing.js";
import { readMasks, withoutMasks } from "./masks.js";
import { Sketch } from "./sketch.js";

/** @typedef {{html: string, element: HTMLElement, set: (html: string, rich: string | null) => void}} Field */

const ANKIS_PICTURES = /\.(jpe?g|png|gif|svg|webp|ico|avif)$/i;

/** @param {string} html */
const inert = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

export class OcclusionPanel {
  /** @type {HTMLElement} */
  element = $("#occlusion-template").content.firstElementChild.cloneNode(true);
  #masks;
  #image;
  #mediaBase;
  #loadHighestNumber;
  #highestNumber = 0;
  /** @type {{url: string, size: import("./masks.js").Size} | null} */
  #picture = null;

  /**
   * @param {Field} masks
   * @param {Field} image
   * @param {string} mediaBase
   * @param {() => Promise<number>} loadHighestNumber Gives the highest number that a card of the note has had.
   */
  constructor(masks, image, mediaBase, loadHighestNumber) {
    this.#masks = masks;
    this.#image = image;
    this.#mediaBase = mediaBase;
    this.#loadHighestNumber = loadHighestNumber;
    // A field stays visible if it holds anything that this panel cannot show.
    masks.element.hidden = !inert(withoutMasks(masks.html)).textContent?.trim();
    image.element.hidden = !inert(image.html).textContent?.trim() && inert(image.html).querySelectorAll("img").length < 2;
    const input = find(this.element, "input");
    find(this.element, ".choose").onclick = () => input.click();
    input.onchange = () => {
      if (input.files[0]) this.choose(input.files[0]);
      input.value = "";
    };
    for (const control of [find(this.element, ".edit"), find(this.element, "svg")]) control.onclick = () => this.#edit().catch(report);
    image.element.addEventListener("input", () => this.#load());
    this.#load();
  }

  get hasPicture() {
    return inert(this.#image.html).querySelector("img[src]") !== null;
  }

  /**
   * Stores the file as the note's picture. Masks that were drawn on an earlier picture stay.
   * @param {File} file
   */
  async choose(file) {
    try {
      if (!ANKIS_PICTURES.test(file.name)) throw new Error(`${file.name} cannot be used. Choose a JPEG, PNG, GIF, WebP, AVIF or SVG picture.`);
      const body = new FormData();
      body.append("file", file);
      const { name } = await api("POST", "media/", body);
      await measure(this.#mediaBase + encodeURIComponent(name)).catch(() => Promise.reject(new Error(`${file.name} is not a picture that this browser can show.`)));
      const html = `<img src="${name}">`;
      this.#image.set(html, html);
      this.#image.element.hidden = true;
      await this.#load();
      if (this.element.isConnected) await this.#edit();
    } catch (error) {
      report(error);
    }
  }

  async #load() {
    const name = inert(this.#image.html).querySelector("img")?.getAttribute("src");
    const url = name && this.#mediaBase + encodeURIComponent(name);
    this.#picture = url ? await measure(url).catch(() => null) : null;
    find(this.element, ".help").textContent = name ? `The picture “${name}” cannot be loaded.` : "You can also paste or drop a picture here.";
    this.#draw();
  }

  async #edit() {
    const highest = Math.max(this.#highestNumber, await this.#loadHighestNumber());
    if (!this.#picture || $(".mask-editor")) return;
    const sketch = new Sketch(this.#masks.html, this.#picture.size, highest, (field) => {
      this.#highestNumber = sketch.highestNumber;
      this.#masks.set(field, null);
      this.#draw();
    });
    new MaskDialog(sketch, this.#picture.url);
  }

  #draw() {
    const [picture, canvas] = [this.#picture, find(this.element, "svg")];
    canvas.toggleAttribute("hidden", !picture);
    find(this.element, ".edit").hidden = !picture;
    find(this.element, ".help").hidden = Boolean(picture);
    find(this.element, ".choose").textContent = picture ? "Change the picture" : "Choose a picture";
    if (!picture) return;
    const { shapes } = readMasks(this.#masks.html, picture.size);
    shapes.forEach(fitToText);
    find(this.element, ".edit").textContent = shapes.length ? "Edit masks" : "Draw masks";
    canvas.setAttribute("viewBox", `0 0 ${picture.size.width} ${picture.size.height}`);
    canvas.replaceChildren(svg("image", { href: picture.url, preserveAspectRatio: "none", ...picture.size }), ...shapes.map((shape) => drawShape(shape, 0)));
  }
}

/** @param {unknown} error */
function report(error) {
  toast(/** @type {Error} */ (error).message);
}

/** @param {string} url */
async function measure(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  return { url, size: { width: image.naturalWidth || 300, height: image.naturalHeight || 150 } }; // An SVG file may name no size.
}
