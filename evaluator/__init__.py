"""Scores model-written code on HumanEval. A library and a command line; it needs no database."""

__version__ = "1.0.0"
