from django.contrib.auth.forms import UserCreationForm

from leaderboard.accounts.models import User


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Shown beside your submissions. Letters, digits and @ . + - _"}
