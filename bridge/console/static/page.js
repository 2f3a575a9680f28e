// What every page shares: its language, the toast, and the scope with its toolbar and alert list.

import { button, byId, element } from "./dom.js";
import { listLayers } from "./layers.js";
import { Scope } from "./scope/scope.js";
import { language, t } from "./words.js";

const TOAST_MS = 6000;
const ALERTS_LISTED = 4;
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

/** Write over the scope why it shows nothing new; null clears it. */
export function banner(text, alarming = false) {
  Object.assign(byId("banner"), { textContent: text, hidden: !text, className: alarming ? "alarming" : "" });
}

export const scope = new Scope(byId("scope"));

function setUnit(unit) {
  byId("unit").value = unit;
  scope.configure({ unit });
}

/** Draw this chart, with levels in the unit that its language's controllers use. */
export function showChart(chart) {
  scope.setChart(chart);
  listLayers(scope);
  setUnit((chart?.language ?? language) === "zh" ? "m" : "ft");
  byId("title").textContent = chart?.title ?? "";
}

export function showMinima({ separation_nm: horizontalNm, separation_ft: verticalFt }) {
  scope.configure({ horizontalNm, verticalFt });
}

export const exerciseName = (name) => (name === "default" ? t("default_exercise") : name);

byId("unit").onchange = ({ target }) => setUnit(target.value);
byId("vector").onchange = ({ target }) => scope.configure({ vectorMin: Number(target.value) });
byId("zoom-in").onclick = () => scope.zoom(1.4);
byId("zoom-out").onclick = () => scope.zoom(1 / 1.4);
byId("fit").onclick = () => scope.fit();

let listed = "";
scope.onalerts = (alerts) => {
  const rows = alerts
    .slice(0, ALERTS_LISTED)
    .map(({ pair, seconds }) => [pair.map((track) => track.aircraft.callsign).sort(), seconds]);
  const now = JSON.stringify([rows, alerts.length]);
  if (now === listed) return;
  listed = now;
  byId("alerts").replaceChildren(
    ...rows.map(([callsigns, seconds]) =>
      button(
        seconds ? ".warning" : ".alarm",
        () => scope.configure({ selected: callsigns[0] }),
        element("b", seconds ? t("alert_soon", seconds) : t("alert_now")),
        callsigns.join(" · "),
      ),
    ),
    alerts.length > ALERTS_LISTED ? element("span", t("more", alerts.length - ALERTS_LISTED)) : "",
  );
};
showChart(null);
