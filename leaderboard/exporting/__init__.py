"""Writes the public pages as static files, by following the site's own links as a visitor."""
