// Lets the learner import a folder of Markdown. A form cannot send a folder, so it is zipped here.
import { $ } from "./dom.js";
import { zip } from "./zip.js";

const [MAX_FILES, MAX_GB] = [50000, 2];
const MARKDOWN = /\.(md|markdown)$/i;
const choice = $("#folder-choice");
const [input, message] = [$("input", choice), $("[role=status]", choice)];

/** @param {File} file */
function isNeeded({ name, type, webkitRelativePath }) {
  const isHidden = /\/(\.|node_modules\/)/.test(webkitRelativePath);
  return !isHidden && (MARKDOWN.test(name) || name === "macros.tex" || /^(image|audio|video)\//.test(type));
}

/** @param {File[]} files */
async function send(files) {
  if (!files.some(({ name }) => MARKDOWN.test(name))) throw new Error("This folder has no Markdown files (.md).");
  if (files.length > MAX_FILES || files.reduce((sum, { size }) => sum + size, 0) > MAX_GB * 2 ** 30) {
    throw new Error(`A folder can have ${MAX_FILES.toLocaleString("en")} files and ${MAX_GB} GB. Choose a folder inside it.`);
  }
  message.textContent = "Packing the folder…";
  const archive = await zip(new Map(files.map((file) => [file.webkitRelativePath, file])));
  const chosen = new DataTransfer();
  chosen.items.add(new File([archive], `${files[0].webkitRelativePath.split("/")[0]}.zip`));
  const form = $("#upload");
  form.elements.file.files = chosen.files;
  message.textContent = "";
  form.requestSubmit();
}

choice.hidden = !("webkitdirectory" in input);
$("button", choice).onclick = () => input.click();
input.onchange = async () => {
  await send([...input.files].filter(isNeeded)).catch((error) => (message.textContent = error.message));
  input.value = "";
};
