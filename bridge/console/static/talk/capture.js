// On the audio thread: the microphone's samples as 16-bit numbers, in blocks.

const BLOCK = 2048;

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    #block = new Int16Array(BLOCK);
    #filled = 0;

    process([[samples = []]]) {
      for (const sample of samples) {
        this.#block[this.#filled++] = Math.max(-1, Math.min(1, sample)) * 0x7fff;
        if (this.#filled < BLOCK) continue;
        this.#filled = 0;
        this.port.postMessage(this.#block);
      }
      return true;
    }
  },
);
