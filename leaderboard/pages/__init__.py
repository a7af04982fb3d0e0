"""Thin views, one module for each page. They share only what is in `shared`."""
