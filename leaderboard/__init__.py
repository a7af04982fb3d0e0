"""The site: uploads, judging on Celery workers, and the pages that rank and compare models."""
