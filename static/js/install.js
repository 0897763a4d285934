import { keepsCards } from "./offline/device.js";

// There is no service worker over plain HTTP.
const register = () => navigator.serviceWorker?.register(keepsCards() ? "/sw.js?app" : "/sw.js").catch(() => {});
addEventListener("keepchange", register);
register();
