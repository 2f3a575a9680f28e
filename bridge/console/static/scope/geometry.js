// The map: a flat plane in nautical miles around a centre, x east and y north, and the part of it that is on screen.

const RADIANS = Math.PI / 180;
const NM_PER_RADIAN = 3440.065;
const MIN_PX_PER_NM = 0.05;
const MAX_PX_PER_NM = 400;

export const KM_PER_NM = 1.852;

/** The stereographic projection around a point, as radar displays use: angles are true, and ranges nearly so. */
export function projection(lat0, lon0) {
  const sin0 = Math.sin(lat0 * RADIANS);
  const cos0 = Math.cos(lat0 * RADIANS);
  return (lat, lon) => {
    const sin = Math.sin(lat * RADIANS);
    const cos = Math.cos(lat * RADIANS);
    const east = (lon - lon0) * RADIANS;
    const k = (2 * NM_PER_RADIAN) / (1 + sin0 * sin + cos0 * cos * Math.cos(east));
    return { x: k * cos * Math.sin(east), y: k * (cos0 * sin - sin0 * cos * Math.cos(east)) };
  };
}

/** The middle of some `{lat, lon}` places, also across the date line. */
export function centreOf(places) {
  const mean = (of) => places.reduce((sum, place) => sum + of(place), 0) / places.length;
  const lon = Math.atan2(
    mean((p) => Math.sin(p.lon * RADIANS)),
    mean((p) => Math.cos(p.lon * RADIANS)),
  );
  return { lat: mean((p) => p.lat), lon: lon / RADIANS };
}

export function along(point, bearingDeg, rangeNm) {
  const bearing = bearingDeg * RADIANS;
  return { x: point.x + rangeNm * Math.sin(bearing), y: point.y + rangeNm * Math.cos(bearing) };
}

export function bearingDeg(from, to) {
  return (Math.atan2(to.x - from.x, to.y - from.y) / RADIANS + 360) % 360;
}

export function distance(from, to) {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

export class Viewport {
  width = 0;
  height = 0;
  centre = { x: 0, y: 0 };
  pxPerNm = 4;

  toScreen({ x, y }) {
    return {
      x: this.width / 2 + (x - this.centre.x) * this.pxPerNm,
      y: this.height / 2 - (y - this.centre.y) * this.pxPerNm,
    };
  }

  toMap({ x, y }) {
    return {
      x: this.centre.x + (x - this.width / 2) / this.pxPerNm,
      y: this.centre.y - (y - this.height / 2) / this.pxPerNm,
    };
  }

  shows({ x, y }, marginPx = 0) {
    return x > -marginPx && y > -marginPx && x < this.width + marginPx && y < this.height + marginPx;
  }

  pan(rightPx, downPx) {
    this.centre = { x: this.centre.x - rightPx / this.pxPerNm, y: this.centre.y + downPx / this.pxPerNm };
  }

  /** Zoom, keeping what is under the screen point `about` where it is. */
  zoom(factor, about = { x: this.width / 2, y: this.height / 2 }) {
    const held = this.toMap(about);
    this.pxPerNm = Math.min(MAX_PX_PER_NM, Math.max(MIN_PX_PER_NM, this.pxPerNm * factor));
    const moved = this.toScreen(held);
    this.pan(about.x - moved.x, about.y - moved.y);
  }

  fit(points, marginPx, leastNm = 30) {
    const [xs, ys] = [points.map((p) => p.x), points.map((p) => p.y)];
    const [west, east, south, north] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    this.centre = { x: (west + east) / 2, y: (south + north) / 2 };
    this.pxPerNm = Math.max(
      MIN_PX_PER_NM,
      Math.min(
        (this.width - 2 * marginPx) / Math.max(east - west, leastNm),
        (this.height - 2 * marginPx) / Math.max(north - south, leastNm),
      ),
    );
  }
}
