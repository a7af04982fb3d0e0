"""Asks several models the same problems under one cap, and judges their replies."""
