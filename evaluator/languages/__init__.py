"""From code to a program: how each language is put together, built and run."""
