// What a data block says. In feet, levels are hundreds of feet (350); in metres, tens of metres (1070).

import { FACTS } from "../facts.js";
import { KM_PER_NM } from "./geometry.js";

const ON_LEVEL_FT = 40;
const SPECIAL_SQUAWKS = { 7500: "HIJ", 7600: "RCF", 7700: "EMG" };
const METRIC_LEVELS = Object.entries(FACTS.metric_feet);
const SHOWN = Object.entries(FACTS.actions).filter(([, { block }]) => block);

const digits = (number, count) => String(Math.round(number)).padStart(count, "0");

/** A metric level is flown in feet from a table (8,400 m as 27,600 ft), and is shown as the level it stands for. */
export function levelText(altitudeFt, unit) {
  const feet = Math.max(altitudeFt, 0); // near the ground, a pressure altitude can be below zero
  if (unit !== "m") return digits(feet / 100, 3);
  const level = METRIC_LEVELS.find(([, flown]) => Math.abs(flown - feet) <= ON_LEVEL_FT);
  return digits((level ? level[0] : feet * FACTS.metres_per_foot) / 10, 4);
}

/** The cleared level as it was said. An aircraft that is on it shows the same. */
function levelTexts({ aircraft: { altitude_ft: feet, on_ground: onGround }, cleared, clearedFt }, unit) {
  const said = cleared.level ?? cleared.cross;
  const goal =
    clearedFt == null
      ? null
      : unit === "m" && said.unit === "m"
        ? digits(said.value / 10, 4)
        : levelText(clearedFt, unit);
  if (onGround) return ["GND", goal];
  if (feet == null) return ["---", goal];
  return [goal && Math.abs(feet - clearedFt) <= ON_LEVEL_FT ? goal : levelText(feet, unit), goal];
}

const hasUnflown = (cleared) => FACTS.may_go_unflown.some((action) => cleared[action]?.flown === false);

export function rangeText(rangeNm, unit, decimals = 1) {
  return unit === "m" ? `${(rangeNm * KM_PER_NM).toFixed(decimals)} km` : `${rangeNm.toFixed(decimals)} NM`;
}

function speedText(value, unit) {
  if (unit === "mach") return `M${Number(value).toFixed(2).replace(/^0/, "")}`;
  return `${unit === "kmh" ? "K" : "N"}${digits(value, 3)}`;
}

function filled(block, { value, unit, type, direction }) {
  const parts = {
    value: () => value ?? "",
    degrees: () => digits(value, 3),
    speed: () => speedText(value, unit),
    type: () => type ?? "APP",
    side: () => direction?.[0].toUpperCase() ?? "",
  };
  return block.replace(/\{(\w+)\}/g, (_, name) => parts[name]()).trim();
}

/** A clearance for the ground is over once it flies, and is in brackets while it waits for its condition. */
function assigned({ cleared, aircraft }) {
  const flying = !aircraft.on_ground && aircraft.groundspeed_kt >= FACTS.airborne_kt;
  return SHOWN.filter(([action, { where }]) => cleared[action] && !(flying && where === "ground"))
    .map(([action, { block, where }]) => {
      const text = filled(block, cleared[action]);
      return where === "ground" && cleared[action].when ? `(${text})` : text;
    })
    .join(" ");
}

/** Lines of `[text, ink]` runs, where the ink is "track", "cleared", "warning" or "alarm". A brief block has two lines. */
export function blockLines(track, unit, brief) {
  const { aircraft, cleared } = track;
  const [level, goal] = levelTexts(track, unit);
  const { callsign, vertical_rate_fpm: rate, groundspeed_kt: knots, type } = aircraft;
  const trend = rate > FACTS.level_fpm ? "↑" : rate < -FACTS.level_fpm ? "↓" : " ";
  const special = [SPECIAL_SQUAWKS[cleared.squawk?.value], cleared.ident && "IDENT"].filter(Boolean).join(" ");
  const lines = [
    [
      [callsign, "track"],
      ...(special ? [[` ${special}`, "alarm"]] : []),
      ...(hasUnflown(cleared) ? [[" NF", "warning"]] : []),
    ],
    [[`${level}${trend}`, "track"], ...(goal ? [[goal, "cleared"]] : [])],
  ];
  if (brief) return lines;
  const speed = knots == null ? "" : unit === "m" ? speedText(knots * KM_PER_NM, "kmh") : speedText(knots, "kt");
  const extras = [
    [`${speed} ${type ?? ""}`.trim(), "track"],
    [assigned(track), "cleared"],
  ];
  return [...lines, ...extras.filter(([text]) => text).map((run) => [run])];
}
