"""Looking for bugs in one tool, with no baseline. `schedule.Hunt` is the way in."""
