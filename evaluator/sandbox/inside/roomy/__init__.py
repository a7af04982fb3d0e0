"""The code that runs within the roomy sandbox. docs/sandbox.md describes its processes."""
