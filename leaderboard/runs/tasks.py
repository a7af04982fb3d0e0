"""Celery's entry points for runs. Their queue's worker is the only one that holds keys."""

from leaderboard.celery import app
from leaderboard.runs import asking
from leaderboard.work.waking import Task


@app.task(name=Task.ASK_MODEL.value)  # type: ignore[untyped-decorator]
def ask_model(run_id: int) -> None:
    asking.work_on(run_id)


@app.task(name=Task.LIST_MODELS.value)  # type: ignore[untyped-decorator]
def list_models(provider: str) -> None:
    asking.list_models(provider)
