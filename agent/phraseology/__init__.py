"""Radio phraseology in Chinese and English: numbers, levels, callsigns and standard phrases."""
