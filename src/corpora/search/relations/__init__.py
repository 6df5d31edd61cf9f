"""Metamorphic tests: change a tree in a way whose effect is known, and measure it again."""
