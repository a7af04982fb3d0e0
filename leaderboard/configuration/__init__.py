"""Settings from environment variables. A bad value fails at start, with the remedy."""
