"""One grader for every backend: it reads replies as text, and knows no tool."""
