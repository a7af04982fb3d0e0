"""Clean-up for C++, Go, Java and JavaScript, whose structure is in their braces."""

from evaluator.cleanup.braced.reply import Parts, clean

__all__ = ["Parts", "clean"]
