"""What a new site is filled with."""
