"""Asks a model for samples. Only the command line uses this: the site calls no user's address."""
