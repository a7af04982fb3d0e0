"""Several files' scores on the same problems: who leads, what was lost, and tables for a paper."""
