"""Training and evaluation of the readback network."""
