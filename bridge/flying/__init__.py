"""Flies an exercise's readbacks in any simulator, by giving it typed orders."""
