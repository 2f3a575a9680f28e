"""Starts the parts of an exercise, and ends them together."""
