"""The REST API under /api/v1. It calls the same queries as the pages."""
