"""The code that runs within the full sandbox. docs/sandbox.md describes its processes."""
