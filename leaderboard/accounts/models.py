from typing import ClassVar

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import AbstractUser, AnonymousUser, UserManager
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from leaderboard.work import revision


class Users(UserManager["User"]):
    use_in_migrations = False

    def named(self, name: str) -> "User | None":
        """Find a user in any case of letters. Of two that differ only so, take the exact one."""
        alike = list(self.filter(username__iexact=name)[:2])
        return alike[0] if len(alike) == 1 else self.filter(username=name).first()

    def locked(self, pk: int) -> "User | None":
        """Return the user, locked until the transaction ends, so that their requests take turns."""
        return self.select_for_update(no_key=True).filter(pk=pk).first()

    def get_by_natural_key(self, username: str | None) -> "User":
        if (user := self.named(username or "")) is None:
            raise self.model.DoesNotExist
        return user


class User(AbstractUser):
    """Our own from the start, since Django cannot swap the user model later."""

    unmetered = models.BooleanField(
        default=False, help_text="No quota or CPU budget applies. Staff never have one."
    )

    may_add_benchmarks = models.BooleanField(
        default=False, help_text="They may upload problems of their own. Staff always may."
    )

    may_run_models = models.BooleanField(
        default=False, help_text="They may spend the site’s money on runs. Staff always may."
    )

    objects: ClassVar[Users] = Users()

    @property
    def has_quotas(self) -> bool:
        return not (self.is_staff or self.unmetered)

    @property
    def has_a_way_in(self) -> bool:
        """Whether they can log in without a one-time link."""
        return self.has_usable_password() or self.has_only_single_sign_on

    @property
    def has_only_single_sign_on(self) -> bool:
        return not self.has_usable_password() and SocialAccount.objects.filter(user=self).exists()

    @property
    def needs_review(self) -> bool:
        """Whether what this user asks to list must wait for staff."""
        return settings.REVIEW and not self.is_staff

    @property
    def is_allowed_to_run(self) -> bool:
        return self.is_active and (self.is_staff or self.may_run_models)


Visitor = User | AnonymousUser


@receiver(post_save, sender=User)
def _note_change(created: bool, update_fields: frozenset[str] | None, **_: object) -> None:
    """Raise the revision, since a user's name is on the leaderboard."""
    if not created and (update_fields is None or "username" in update_fields):
        revision.advance()


class Notice(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    text = models.TextField()
    path = models.CharField(max_length=200, help_text="Of the page that it is about.")

    def __str__(self) -> str:
        return self.text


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
