"""Asks a provider's model for samples. Only this package holds a provider's key."""
