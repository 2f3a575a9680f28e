// The class page: every trainee's traffic and alerts, and the instructor's orders to one or all.

import { byId, press, request, setOptions } from "./dom.js";
import { explain } from "./errors.js";
import { toast } from "./frame.js";
import { takeOrders } from "./orders.js";
import { Tile } from "./tile.js";
import { language, t } from "./words.js";

const ROLL_MS = 3000;

const tiles = new Map();
const chosen = () => [...tiles.values()].filter(({ exercise }) => [exercise, ""].includes(byId("to").value));

/** True if it went to all whom it was meant for. */
function control(fields) {
  const missed = chosen().filter((tile) => !tile.control(fields));
  if (missed.length) toast(`${missed.map(({ exercise }) => exercise).join(", ")}: ${t("not_sent")}`);
  return !missed.length;
}

function showOrders() {
  const ordered = new Set(chosen().map((tile) => tile.ordered));
  press("next-error", ordered.size === 1 ? [...ordered][0] : null);
  byId("cancel-error").disabled = ![...ordered].some(Boolean);
  const callsigns = new Set(chosen().flatMap((tile) => tile.callsigns));
  setOptions(byId("speaker"), ["", ...[...callsigns].sort()], (name) => name || t("aircraft"));
}

async function callTheRoll() {
  const seats = await request("/api/class").catch((error) => {
    if (!tiles.size) toast(explain(error.message)); // or else each tile says so
    return [];
  });
  for (const seat of seats) {
    if (!tiles.has(seat.exercise)) {
      tiles.set(seat.exercise, new Tile(seat.exercise, showOrders));
      byId("tiles").append(tiles.get(seat.exercise).node);
    }
    tiles.get(seat.exercise).seat(seat);
  }
  setOptions(byId("to"), ["", ...tiles.keys()], (name) => name || t("everyone"));
  setTimeout(callTheRoll, ROLL_MS);
}

byId("results").search = `language=${language}`;
byId("to").onchange = showOrders;
byId("pause").onclick = () => control({ simulator: { paused: true } });
byId("resume").onclick = () => control({ simulator: { paused: false } });
takeOrders(control);
byId("happen").onsubmit = (event) => {
  event.preventDefault();
  const [what, kind] = byId("event").value.split(" ");
  if (control({ [what]: { callsign: byId("speaker").value, kind } })) byId("event").value = "";
};
showOrders();
callTheRoll();
