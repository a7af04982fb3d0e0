"""The benchmarks that this site offers: the pinned ones, HumanEval-V and teams' own."""
