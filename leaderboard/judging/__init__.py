"""From a submission to verdicts and tallies, on Celery workers."""
