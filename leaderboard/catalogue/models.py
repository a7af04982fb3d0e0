from django.db import models


class Seed(models.Model):
    """Marks something as added once, so that it is not added again after staff delete it."""

    key = models.CharField(max_length=120, primary_key=True)

    def __str__(self) -> str:
        return self.key
