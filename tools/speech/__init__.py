"""Generated transmissions and other sounds, for measuring the recogniser."""
