"""From tallies to ranks, comparisons and charts. Nothing here writes to the database."""
