from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """Our own from the start, since Django cannot swap the user model later."""

    unmetered = models.BooleanField(
        default=False, help_text="No quota or CPU budget applies. Staff never have one."
    )

    may_add_benchmarks = models.BooleanField(
        default=False, help_text="They may upload problems of their own. Staff always may."
    )

    @property
    def has_quotas(self) -> bool:
        return not (self.is_staff or self.unmetered)


Visitor = User | AnonymousUser


class Token(models.Model):
    """A key to the API. Only its hash is kept."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    sha256 = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(max_length=4, editable=False, help_text="To tell it from others.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    used_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name


class AttemptCount(models.Model):
    """How often one party has tried one thing, in a window that began with its first try."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key[:12]
