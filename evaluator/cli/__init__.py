"""The `humaneval` command."""
