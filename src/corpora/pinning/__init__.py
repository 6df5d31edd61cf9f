"""From the arguments of `add` and `bump` to pins."""
