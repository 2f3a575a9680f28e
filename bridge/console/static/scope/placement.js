// Where each data block stands: beside its aircraft, clear of other blocks, and still unless it has to move.

const CELL_PX = 8;
const LEADER_PX = [22, 46];
const BEARINGS = [45, 135, 315, 225, 90, 270, 0, 180];
const SPOTS = LEADER_PX.flatMap((leader) => BEARINGS.map((bearing) => ({ ...directionOf(bearing), leader })));
const SYMBOL_PX = 8;
const VECTOR_PX = 40;
// Costs, in covered squares. A leader across another aircraft or block makes the reader pair them wrongly.
const MOVE_COST = 3;
const CROSSING_COST = 3;
const OFF_SCREEN_COST = 4;

/** How often each small square of the screen is covered, so that placing takes time in step with the aircraft. */
class Cover {
  constructor(width, height) {
    this.columns = Math.ceil(width / CELL_PX);
    this.rows = Math.ceil(height / CELL_PX);
    this.cells = new Uint8Array(this.columns * this.rows);
  }

  /** The cover already under a box, off-screen squares counting as covered; then `add` more. */
  visit({ x, y, width, height }, add = 0) {
    const [left, right] = [Math.floor(x / CELL_PX), Math.floor((x + width) / CELL_PX)];
    const bottom = Math.floor((y + height) / CELL_PX);
    let covered = 0;
    for (let row = Math.floor(y / CELL_PX); row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        if (row < 0 || column < 0 || row >= this.rows || column >= this.columns) {
          covered += OFF_SCREEN_COST;
        } else {
          covered += this.cells[row * this.columns + column];
          this.cells[row * this.columns + column] += add;
        }
      }
    }
    return covered;
  }

  /** The same along a line from a point, leaving out the aircraft's own symbol. */
  visitLine({ x, y }, { dx, dy }, lengthPx, add = 0) {
    let covered = 0;
    for (let px = SYMBOL_PX + CELL_PX / 2; px <= lengthPx; px += CELL_PX) {
      covered += this.visit({ x: x + dx * px, y: y + dy * px, width: 0, height: 0 }, add);
    }
    return covered;
  }
}

function directionOf(degrees) {
  return { dx: Math.sin((degrees * Math.PI) / 180), dy: -Math.cos((degrees * Math.PI) / 180) };
}

function offsetAt({ dx, dy, leader }, { width, height }) {
  const side = (d) => (Math.round(d) - 1) / 2;
  return { x: dx * leader + side(dx) * width, y: dy * leader + side(dy) * height };
}

export function boxOf({ screen, offset, block }) {
  return { x: screen.x + offset.x, y: screen.y + offset.y, width: block.width, height: block.height };
}

/** Set the `offset` of every track that the user has not `pinned`. `obstacles` are boxes to keep clear of. */
export function placeBlocks(tracks, obstacles, view) {
  const cover = new Cover(view.width, view.height);
  for (const box of obstacles) cover.visit(box, 1);
  for (const track of tracks) {
    const { x, y } = track.screen;
    cover.visit({ x: x - SYMBOL_PX / 2, y: y - SYMBOL_PX / 2, width: SYMBOL_PX, height: SYMBOL_PX }, 4);
    cover.visitLine(track.screen, directionOf(track.aircraft.track_deg ?? 0), VECTOR_PX, 1);
    if (track.block && track.pinned) cover.visit(boxOf(track), 2);
  }
  for (const track of tracks.filter(({ block, pinned }) => block && !pinned)) {
    const ahead = directionOf(track.aircraft.track_deg ?? 0);
    let least = Infinity;
    const before = track.spot;
    for (const spot of before ? [before, ...SPOTS] : SPOTS) {
      const onVectorOrTrail = Math.abs(spot.dx * ahead.dx + spot.dy * ahead.dy) > 0.85;
      let cost = (onVectorOrTrail ? 6 : 0) + (spot.leader > LEADER_PX[0] ? 2 : 0) + (spot === before ? 0 : MOVE_COST);
      if (cost >= least) continue;
      const offset = offsetAt(spot, track.block);
      cost += cover.visit(boxOf({ screen: track.screen, offset, block: track.block }));
      cost += CROSSING_COST * cover.visitLine(track.screen, spot, spot.leader);
      if (cost < least) [least, track.spot, track.offset] = [cost, spot, offset];
    }
    const { x, y, width, height } = boxOf(track);
    cover.visit({ x: x - 3, y, width: width + 6, height }, 2);
    cover.visitLine(track.screen, track.spot, track.spot.leader, 1);
  }
}
