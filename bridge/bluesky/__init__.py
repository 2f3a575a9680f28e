"""The pairing with BlueSky, the open air traffic simulator. Only `embedded` and `plugin` import it."""
