"""Results in, chart specifications out."""
