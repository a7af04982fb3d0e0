"""Plotly figures. The page's script adds the colours of text and grid, for light or dark."""
