// The mouse on a scope: drag to pan, wheel to zoom, click to select, drag a block to move it, Shift-drag to measure.

import { distance } from "./geometry.js";

const CLICK_PX = 4;

export function followPointer(scope) {
  const { canvas, view } = scope;
  const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  let press = null;

  canvas.addEventListener("pointerdown", (event) => {
    const point = pointOf(event);
    const measuring = event.shiftKey || event.button === 2;
    press = { start: point, last: point, dragged: false, measuring, track: scope.trackAt(point) };
    canvas.setPointerCapture(event.pointerId);
  });

  canvas.addEventListener("pointermove", (event) => {
    const point = pointOf(event);
    if (!press) {
      canvas.style.cursor = scope.trackAt(point) ? "pointer" : "";
      return;
    }
    press.dragged ||= distance(press.start, point) > CLICK_PX;
    if (!press.dragged) return;
    const [right, down] = [point.x - press.last.x, point.y - press.last.y];
    const { track, measuring, start } = press;
    press.last = point;
    if (measuring) {
      scope.ruler = [track?.position ?? view.toMap(start), scope.trackAt(point)?.position ?? view.toMap(point)];
    } else if (track?.block) {
      Object.assign(track, { pinned: true, offset: { x: track.offset.x + right, y: track.offset.y + down } });
    } else {
      view.pan(right, down);
      scope.fitted = false;
    }
    scope.redraw();
  });

  const release = (event) => {
    if (press && !press.dragged && event.type === "pointerup") scope.onclick(press.track?.aircraft.callsign ?? null);
    press = scope.ruler = null;
    scope.redraw({ place: true });
  };
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("mousedown", (event) => event.preventDefault()); // the input line keeps the focus
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const px = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      scope.zoom(Math.exp(-px / 600), pointOf(event));
    },
    { passive: false },
  );
}
