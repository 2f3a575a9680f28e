"""From a transmission to commands: the network, its decoding and the check on its output."""
