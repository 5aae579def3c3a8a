"""What a report opens with: the tool to use for each job, drawn from the verdicts."""
