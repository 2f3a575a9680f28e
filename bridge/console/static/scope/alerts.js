// Short-term conflict alert, as a radar display computes it: from the picture and the cleared levels alone.

import { FACTS } from "../facts.js";
import { along } from "./geometry.js";

const LOOK_AHEAD_S = 90;
const STEP_S = 5;

function levelAt({ aircraft, clearedFt }, seconds) {
  const now = aircraft.altitude_ft;
  const then = now + ((aircraft.vertical_rate_fpm ?? 0) * seconds) / 60;
  const levelsOff = clearedFt != null && (clearedFt - now) * (then - clearedFt) >= 0;
  return levelsOff ? clearedFt : then;
}

/** The pairs that are inside the minima (`seconds` is 0) or soon will be, the most urgent first. */
export function findAlerts(tracks, { horizontalNm, verticalFt }) {
  const moving = tracks
    .filter(
      ({ aircraft }) =>
        aircraft.altitude_ft != null && !aircraft.on_ground && aircraft.groundspeed_kt >= FACTS.airborne_kt,
    )
    .map((track) => {
      const { track_deg: trackDeg, groundspeed_kt: speedKt } = track.aircraft;
      const velocity = along({ x: 0, y: 0 }, trackDeg ?? 0, trackDeg == null ? 0 : speedKt / 3600);
      return { track, x: track.position.x, y: track.position.y, vx: velocity.x, vy: velocity.y };
    })
    .sort((a, b) => a.x - b.x);
  const fastestKt = Math.max(0, ...moving.map(({ track }) => track.aircraft.groundspeed_kt));
  const reachNm = horizontalNm + (2 * fastestKt * LOOK_AHEAD_S) / 3600;
  const alerts = [];
  moving.forEach((a, index) => {
    for (let next = index + 1; next < moving.length && moving[next].x - a.x < reachNm; next++) {
      const b = moving[next];
      if (Math.abs(b.y - a.y) > reachNm) continue;
      for (let seconds = 0; seconds <= LOOK_AHEAD_S; seconds += STEP_S) {
        const [east, north] = [b.x - a.x + (b.vx - a.vx) * seconds, b.y - a.y + (b.vy - a.vy) * seconds];
        if (east * east + north * north >= horizontalNm * horizontalNm) continue;
        const apartFt = Math.abs(levelAt(a.track, seconds) - levelAt(b.track, seconds));
        if (apartFt < verticalFt - FACTS.level_tolerance_ft) {
          alerts.push({ pair: [a.track, b.track], seconds });
          break;
        }
      }
    }
  });
  return alerts.sort((a, b) => a.seconds - b.seconds);
}
