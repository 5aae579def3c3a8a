"""Plan to samples: provisions, measures, grades and stores. Start at `run.run_plan`."""
