// The toolbar's list of what the scope draws of a chart: a tick for each kind, and for each map and procedure.

import { byId, element } from "./dom.js";
import { keep, kept } from "./kept.js";
import { t } from "./words.js";

function tick(text, onchange) {
  const box = Object.assign(element("input"), { type: "checkbox", onchange: () => onchange(box.checked) });
  return { box, label: element("label", box, text) };
}

const keyOf = ({ kind, name }) => `${kind} ${name ?? ""}`;

export function listLayers(scope) {
  const ticked = kept("layers") ?? {};
  for (const shown of [true, false])
    scope.show(
      scope.layers.filter((layer) => ticked[keyOf(layer)] === shown),
      shown,
    );
  const kinds = [...new Set(scope.layers.map(({ kind }) => kind))];
  byId("layers").hidden = !kinds.length;
  byId("layer-list").replaceChildren(
    ...kinds.map((kind) => {
      const layers = scope.layers.filter((layer) => layer.kind === kind);
      const show = (chosen) => (shown) => {
        scope.show(chosen, shown);
        keep("layers", Object.assign(ticked, Object.fromEntries(chosen.map((layer) => [keyOf(layer), shown]))));
        mark();
      };
      const all = tick(t(`layer_${kind}`), show(layers));
      const each = layers.filter(({ name }) => name).map((layer) => ({ layer, ...tick(layer.name, show([layer])) }));
      const mark = () => {
        const count = layers.filter(({ shown }) => shown).length;
        Object.assign(all.box, { checked: count > 0, indeterminate: count > 0 && count < layers.length });
        for (const { layer, box } of each) box.checked = layer.shown;
      };
      mark();
      return element("div", all.label, each.length > 0 && element("div.each", ...each.map(({ label }) => label)));
    }),
  );
}
