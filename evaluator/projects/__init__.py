"""Turns a Python project that has a pytest suite into problems."""
