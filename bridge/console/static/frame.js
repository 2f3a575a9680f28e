// What every page shares: its language and the toast.

import { byId } from "./dom.js";
import { language, t } from "./words.js";

const TOAST_MS = 6000;
let toastTimer;

document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
for (const node of document.querySelectorAll("[data-t]")) node.textContent = t(node.dataset.t, node.value);
for (const node of document.querySelectorAll("[data-name]")) {
  node.ariaLabel = node["placeholder" in node ? "placeholder" : "title"] = t(node.dataset.name);
}
for (const node of document.querySelectorAll("[data-empty]")) node.dataset.empty = t(node.dataset.empty);
document.title = `${t(document.body.dataset.page)} · pilotseat`;
byId("language").onclick = () => {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
};

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}
