"""One agent session in one lane, and the judging of one answer."""
