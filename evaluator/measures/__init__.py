"""What pass@k does not tell: efficiency, code quality and signs of memorisation."""
