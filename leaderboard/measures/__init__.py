"""What is found out about a submission after its score: measures, flags and readers' reports."""
