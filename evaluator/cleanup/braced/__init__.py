"""Clean-up for C++, Go, Java and JavaScript, whose structure is in their braces."""
