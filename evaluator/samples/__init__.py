"""Reads files of samples, and finds the code in a reply."""
