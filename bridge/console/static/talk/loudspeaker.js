// A pilot's words in the voice process's sound, each clause played as soon as it has come.

import { ask } from "./link.js";

const SQUEAL = { hertz: 900, seconds: 0.35, gain: 0.04 };

let context;

function running() {
  context ??= new AudioContext();
  context.resume(); // a browser allows it once the user has touched the page
  return context;
}

function bufferOf({ sound, rate }) {
  const samples = new Int16Array(Uint8Array.from(atob(sound), (byte) => byte.charCodeAt(0)).buffer);
  const buffer = context.createBuffer(1, samples.length, rate);
  buffer.getChannelData(0).set(Float32Array.from(samples, (sample) => sample / 0x8000));
  return buffer;
}

/** Resolves when it has been said, or when `signal` stops it. `onstart` is called at its first sound. */
export async function play(request, signal, onstart) {
  const output = new GainNode(running());
  output.connect(context.destination);
  const stopped = new Promise((stop) => signal.addEventListener("abort", stop)).then(() => output.disconnect());
  let endS = 0;
  const made = ask("speak", request, (answer) => {
    if (!answer.sound || signal.aborted || context.state !== "running") return;
    if (!endS) onstart();
    const source = new AudioBufferSourceNode(context, { buffer: bufferOf(answer) });
    source.connect(output);
    source.start((endS = Math.max(endS, context.currentTime)));
    endS += source.buffer.duration;
  });
  const said = made.then(() => new Promise((due) => setTimeout(due, 1000 * (endS - context.currentTime))));
  await Promise.race([said, stopped]);
}

/** Two transmitters at once. */
export function squeal() {
  const tone = new OscillatorNode(running(), { frequency: SQUEAL.hertz });
  tone.connect(new GainNode(context, { gain: SQUEAL.gain })).connect(context.destination);
  tone.start();
  tone.stop(context.currentTime + SQUEAL.seconds);
}
