// The chart, painted once into squares that are then only copied, so that panning costs the same for any map.

import { Viewport } from "./geometry.js";

const TILE_PX = 512; // of the device
const MOST_KEPT = 96;

export class Tiles {
  #painted = new Map();
  #scale = null;

  clear() {
    this.#painted.clear();
  }

  /** Cover the canvas. `paint(pen, view)` is called for each square that is new. */
  draw(pen, view, paint) {
    const ratio = pen.canvas.width / view.width;
    const scale = view.pxPerNm * ratio;
    if (scale !== this.#scale) this.clear();
    this.#scale = scale;
    const left = Math.round(view.centre.x * scale - pen.canvas.width / 2);
    const top = Math.round(-view.centre.y * scale - pen.canvas.height / 2);
    pen.save();
    pen.resetTransform();
    for (let row = Math.floor(top / TILE_PX); row * TILE_PX < top + pen.canvas.height; row++) {
      for (let column = Math.floor(left / TILE_PX); column * TILE_PX < left + pen.canvas.width; column++) {
        const key = `${column} ${row}`;
        const tile = this.#painted.get(key) ?? this.#paint(column, row, ratio, view.pxPerNm, paint);
        this.#painted.delete(key); // so that the least recently used comes first
        this.#painted.set(key, tile);
        pen.drawImage(tile, column * TILE_PX - left, row * TILE_PX - top);
      }
    }
    pen.restore();
    for (const key of [...this.#painted.keys()].slice(0, -MOST_KEPT)) this.#painted.delete(key);
  }

  #paint(column, row, ratio, pxPerNm, paint) {
    const tile = Object.assign(document.createElement("canvas"), { width: TILE_PX, height: TILE_PX });
    const side = TILE_PX / ratio;
    const centre = { x: ((column + 0.5) * side) / pxPerNm, y: (-(row + 0.5) * side) / pxPerNm };
    const pen = tile.getContext("2d", { alpha: false });
    pen.scale(ratio, ratio);
    paint(pen, Object.assign(new Viewport(), { width: side, height: side, centre, pxPerNm }));
    return tile;
  }
}
