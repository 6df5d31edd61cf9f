"""Two sides of a comparison, and the difference between their findings."""
