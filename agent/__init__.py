"""The pilot: it hears instructions, reads them back and says what to fly."""
