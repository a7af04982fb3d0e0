from django.contrib.auth.models import AbstractUser, AnonymousUser


class User(AbstractUser):
    """Our own from the start, since Django cannot swap the user model later."""


Visitor = User | AnonymousUser
