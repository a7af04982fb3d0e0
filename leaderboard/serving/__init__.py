"""Runs the site: `serve`, and the other commands for an operator."""
