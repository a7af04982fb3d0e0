"""From a file's rows to its samples."""
