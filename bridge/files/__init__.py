"""Files that people write, such as tables and settings, and the one safe way to make a file for them."""
