"""Shrinking files while a caller's test still holds. `engine.reduce` is the way in."""
