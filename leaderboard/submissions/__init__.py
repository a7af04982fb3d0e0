"""From an uploaded file to a submission and its samples."""
