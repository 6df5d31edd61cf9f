"""Searches that run a side many times: isolating crashes, bisecting and reducing."""
