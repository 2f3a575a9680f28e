"""Files that people write: tables and settings."""
