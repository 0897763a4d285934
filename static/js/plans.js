// Completes the tags of an exam.
import { completeTags } from "./editor/tags.js";

completeTags(document.querySelector("#exam [name=tags]"));
