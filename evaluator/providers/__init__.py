"""Asks a model for samples, for `humaneval generate` and for a site's runs."""
