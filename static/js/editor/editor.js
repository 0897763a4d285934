// The note editor: fields, toolbar, tags and a live preview. Its page decides what saving means.
import { api } from "../api.js";
import { Preview } from "../cards/preview.js";
import { $, $$, element, latest, toast } from "../dom.js";
import { showFailure } from "../drafts.js";
import { keyName } from "../keys.js";
import { OcclusionPanel } from "../occlusion/panel.js";
import { Field } from "./field.js";
import { record } from "./recording.js";
import { keepCaretVisible } from "./scrolling.js";
import { completeTags } from "./tags.js";

const tagsIn = (text) => text.split(/\s+/).filter(Boolean);

export class Editor {
  fields = [];
  #root = $("#editor");
  #preview = new Preview($("#draft"));
  #subject; // Names the note or the note type to the API.
  #originalTags = [];
  #active;
  #occlusion = null;
  #uploads = Promise.resolve();
  #save;
  #saving = null;

  /** If `save` throws, the draft stays and the editor says why. */
  constructor(save) {
    const root = this.#root;
    const form = root.closest("form");
    this.#save = save;
    completeTags($("#tags"));
    keepCaretVisible(root, $(".editor-bar", root));
    root.addEventListener("input", () => this.#refresh());
    root.addEventListener("focusin", ({ target }) => (this.#active = this.#fieldAt(target) ?? this.#active));
    for (const type of ["paste", "drop"]) $("#fields").addEventListener(type, (event) => this.#receive(event));
    addEventListener("paste", (event) => this.#takePicture(event, event.clipboardData));
    $("#fields").addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
    $(".editor-buttons", root).addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the selection, and a phone's keyboard.
    $("#more-formats").onclick = ({ currentTarget: button }) => (button.ariaExpanded = button.ariaExpanded !== "true");
    for (const button of $$("[data-format]", root)) button.onclick = () => this.#active.format(button.dataset.format, button.dataset.value);
    $("#maths").onclick = () => this.#active.wrap("\\(", "\\)");
    $("#cloze").onclick = (event) => this.#cloze({ sameCard: event.altKey });
    $("#attach").onclick = () => $("#attachment").click();
    $("#attachment").onchange = ({ target }) => (this.#upload([...target.files], this.#active), (target.value = ""));

    const keys = {
      "Ctrl+Enter": () => form.requestSubmit(),
      "Ctrl+Shift+C": () => this.#cloze({ sameCard: false }),
      "Ctrl+Alt+Shift+C": () => this.#cloze({ sameCard: true }),
      "Alt+R": () => this.#record(this.#active),
      "Ctrl+Shift+X": () => this.#toggleSource(this.#active),
    };
    form.addEventListener("keydown", (event) => keys[keyName(event)] && (event.preventDefault(), keys[keyName(event)]()));
    form.addEventListener("submit", (event) => (event.preventDefault(), this.submit()));
    addEventListener("beforeunload", (event) => root.checkVisibility?.() && this.isChanged && event.preventDefault());
  }

  /** Saves, and returns whether that worked. A call during a save joins it. */
  submit() {
    const form = this.#root.closest("form");
    const run = async () => {
      form.ariaBusy = "true";
      toast();
      await this.#uploads;
      const error = await this.#save().then(() => null, (error) => error);
      showFailure($("#problem"), error);
      form.ariaBusy = this.#saving = null;
      return !error;
    };
    return (this.#saving ??= run());
  }

  /** Resolves once the pictures and sounds that were added so far are in their fields. */
  get uploaded() {
    return this.#uploads;
  }

  /** These fields and tags are stored now. What was typed since they were sent still counts as changed. */
  markSaved(values, tags) {
    for (const field of this.fields) field.original = values[field.name] ?? field.original;
    this.#originalTags = tags;
  }

  /** `values` is HTML by field name, and `rich` what the API's preview makes of it. `preview` is the API's whole reply, if the caller has it for these values. */
  open({ noteType, note = null, values = {}, rich = {}, tags = this.tags, ord = 0, originals = values, originalTags = tags, preview = null }) {
    const mediaBase = this.#root.dataset.media;
    this.#subject = note ? { note } : { note_type: noteType.id ?? noteType.label };
    this.fields = noteType.fields.map((options) => {
      const html = values[options.name] ?? "";
      const field = new Field(options, { html, original: originals[options.name] ?? "", rich: html ? (rich[options.name] ?? null) : "", mediaBase });
      field.toggle.onclick = () => this.#toggleSource(field);
      field.recordButton.onclick = () => this.#record(field);
      return field;
    });
    const [masks, image] = noteType.occlusion_fields.map((index) => this.fields[index]);
    this.#occlusion = masks ? new OcclusionPanel(masks, image, mediaBase, async () => (await this.draft()).highest_number) : null;
    this.#active = this.#firstField;
    $("#fields").replaceChildren(this.#occlusion?.element ?? "", ...this.fields.map((field) => field.element));
    this.#originalTags = originalTags;
    $("#tags").value = tags.join(" ");
    $("#advice").replaceChildren();
    showFailure($("#problem"), null);
    $("#cloze").hidden = noteType.kind === "normal" || Boolean(masks);
    this.#preview.show(preview?.cards ?? [], preview?.css ?? "", ord);
    this.#refresh(ord, preview);
  }

  focus() {
    this.#occlusion ? $("button:not([hidden])", this.#occlusion.element).focus() : this.#firstField.focus();
  }

  get #firstField() {
    return this.fields.find((field) => !field.element.hidden) ?? this.fields[0];
  }

  get values() {
    return Object.fromEntries(this.fields.map((field) => [field.name, field.html]));
  }

  get rich() {
    return Object.fromEntries(this.fields.map((field) => [field.name, field.rich]));
  }

  get tags() {
    return tagsIn($("#tags").value);
  }

  get changedFields() {
    return this.fields.filter((field) => field.html !== field.original);
  }

  get tagsChanged() {
    return this.tags.join(" ") !== this.#originalTags.join(" ");
  }

  get isChanged() {
    return this.changedFields.length > 0 || this.tagsChanged;
  }

  draft() {
    return api("POST", "notes/preview/", { ...this.#subject, fields: this.values, tags: this.tags });
  }

  #refresh = latest(
    async (ord, preview) => ({ ...(preview ?? (await this.draft())), ord }),
    ({ cards, css, warning, duplicates, ord }) => {
      this.#preview.show(cards, css, ord);
      const link = element("a", { href: `/browse/?q=nid:${duplicates}`, target: "_blank" }, "Show it");
      const isBlank = this.fields.every((field) => !field.html);
      $("#advice").className = duplicates.length ? "notice" : "help";
      $("#advice").replaceChildren(...(duplicates.length ? [`You already have a note with the same text in “${this.fields[0].name}”. `, link] : [isBlank ? "" : (warning ?? "")]));
    },
    undefined,
    (error) => (error.status === 0 ? $("#advice").replaceChildren("There is no preview without a connection.") : toast(error.message)),
  );

  #fieldAt(target) {
    return this.fields.find((field) => field.element.contains(target));
  }

  #cloze({ sameCard }) {
    const numbers = [...Object.values(this.values).join().matchAll(/\{\{c([\d,]+)::/g)].flatMap((found) => found[1].split(",").map(Number));
    this.#active.wrap(`{{c${Math.max(1, Math.max(0, ...numbers) + !sameCard)}::`, "}}");
  }

  async #toggleSource(field) {
    try {
      const rich = field.isSource ? (await this.draft()).rich[field.name] : null;
      if (field.isSource && rich === null) toast("This field can only be edited as HTML code, because some of its code would be lost otherwise.");
      field.showAs(rich);
      field.focus();
    } catch (error) {
      toast(error.message);
    }
  }

  #record(field) {
    record().then((file) => file && this.#upload([file], field), (error) => showFailure($("#problem"), error));
  }

  /** A picture that is pasted anywhere, or dropped on the panel, becomes that of an image occlusion note. */
  #takePicture(event, { files: [file] }) {
    const panel = this.#occlusion;
    if (event.defaultPrevented || !file || !panel?.element.offsetParent || $(".mask-editor")) return false;
    if (panel.hasPicture && !panel.element.contains(event.target)) return false;
    event.preventDefault();
    panel.choose(file);
    return true;
  }

  #receive(event) {
    const [field, data] = [this.#fieldAt(event.target), event.clipboardData ?? event.dataTransfer];
    if ((!field || !data.getData("text/plain").trim()) && this.#takePicture(event, data)) return;
    // Word and Excel put a picture of the text on the clipboard too.
    const files = event.type === "paste" && data.getData("text/plain").trim() && data.getData("text/html") ? [] : [...data.files];
    if (!field || (event.type === "drop" && !files.length)) return;
    event.preventDefault();
    files.length ? this.#upload(files, field) : field.paste(data);
  }

  #upload(files, field) {
    const send = async (file) => {
      if (!/^(image|audio|video)\//.test(file.type)) throw new Error(`${file.name} cannot be added, because it is not a picture, sound or video.`);
      const body = new FormData();
      body.append("file", file);
      const { name } = await api("POST", "media/", body);
      field.insert(file.type.startsWith("image/") ? `<img src="${name}" alt="">` : `[sound:${name}]`);
    };
    for (const file of files) this.#uploads = this.#uploads.then(() => send(file)).catch((error) => showFailure($("#problem"), error));
  }
}
