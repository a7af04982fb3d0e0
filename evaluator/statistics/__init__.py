"""pass@k, its interval, and who is really behind whom. These are pure functions."""
