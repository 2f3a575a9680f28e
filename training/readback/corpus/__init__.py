"""A seeded generator of controller transmissions, from meaning to words to noise."""
