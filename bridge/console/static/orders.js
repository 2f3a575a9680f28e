// The instructor's controls that one exercise's page and the class page both have: those of orders.html.

import { byId } from "./dom.js";

/** The buttons for the pace and for the next readback's error. Each calls `control` with its fields. */
export function takeOrders(control) {
  for (const pace of byId("pace").children) pace.onclick = () => control({ simulator: { pace: Number(pace.value) } });
  for (const error of byId("next-error").children) error.onclick = () => control({ next_error: error.value });
  byId("cancel-error").onclick = () => control({ cancel_error: true });
}
