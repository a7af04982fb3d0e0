"""How a sample becomes the program that runs, one module per language."""
