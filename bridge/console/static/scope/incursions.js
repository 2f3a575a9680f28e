// An aircraft that stands on a runway while another is about to land on it.

import { FACTS } from "../facts.js";
import { along } from "./geometry.js";

const HALF_WIDTH_NM = 0.03;
const FINAL = { shortNm: 2, longNm: 15, asideNm: 0.3, offDeg: 10 };

/** Miles past the threshold, and miles from the centreline. */
function placeOn({ position: threshold, courseDeg }, { position }) {
  const ahead = along({ x: 0, y: 0 }, courseDeg, 1);
  const [east, north] = [position.x - threshold.x, position.y - threshold.y];
  return [east * ahead.x + north * ahead.y, Math.abs(east * ahead.y - north * ahead.x)];
}

const isSlow = ({ aircraft }) => aircraft.groundspeed_kt < FACTS.airborne_kt;

/** Each `{runway, pair}`, the arrival first. Beyond short final, both must have been cleared to use it. */
export function findIncursions(tracks, runways) {
  return runways.flatMap((runway) => {
    const standing = tracks.filter(isSlow).filter((track) => {
      const [pastNm, asideNm] = placeOn(runway, track);
      return asideNm < HALF_WIDTH_NM && pastNm > -0.05 && pastNm < runway.lengthNm;
    });
    return standing.flatMap((occupant) =>
      tracks
        .filter((track) => {
          const { aircraft, cleared } = track;
          const [pastNm, asideNm] = placeOn(runway, track);
          const offDeg = Math.abs(((aircraft.track_deg - runway.courseDeg + 540) % 360) - 180);
          const low = aircraft.altitude_ft < runway.elevationFt + 1000 - 400 * pastNm;
          const onFinal = !aircraft.on_ground && low && pastNm < 0 && asideNm < FINAL.asideNm && offDeg < FINAL.offDeg;
          const given = FACTS.landings.some((action) => cleared[action]) && occupant.cleared.line_up;
          return onFinal && !cleared.go_around && -pastNm < (given ? FINAL.longNm : FINAL.shortNm);
        })
        .map((arrival) => ({ runway: runway.name, pair: [arrival, occupant] })),
    );
  });
}
