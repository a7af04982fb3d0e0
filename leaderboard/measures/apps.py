from django.apps import AppConfig


class MeasuresConfig(AppConfig):
    name = "leaderboard.measures"

    def ready(self) -> None:
        from leaderboard.measures import flags  # noqa: F401  It listens for edits.
