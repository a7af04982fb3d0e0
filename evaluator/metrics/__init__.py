"""Pure functions from verdicts to scores and comparisons."""
