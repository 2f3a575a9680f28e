"""Sends a recording, or a plain transcript, through the pilot again."""
