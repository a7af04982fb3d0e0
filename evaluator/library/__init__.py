"""`evaluator.evaluate` and `evaluator.check`: what the command line does, with no set-up."""
