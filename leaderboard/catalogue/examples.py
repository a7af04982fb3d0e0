"""The example files: real, unedited replies of two small open models."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from django.conf import settings
from django.db import transaction

from evaluator.benchmarks import HUMANEVAL
from leaderboard.accounts.models import User
from leaderboard.catalogue.models import Seed
from leaderboard.judging.tasks import ask_to_read
from leaderboard.submissions.models import Model, Upload, Visibility
from leaderboard.submissions.storage import store_draft


@dataclass(frozen=True)
class Example:
    slug: str
    name: str
    organisation: str
    parameters_b: float
    release_date: date | None
    weights: str

    @property
    def path(self) -> Path:
        return Path(settings.ASSETS, "examples", f"{self.slug}.jsonl")


GRANITE = Example(
    "granite-4.0-350m",
    "Granite 4.0 350M",
    "IBM",
    0.35,
    date(2025, 10, 28),
    "ibm-granite/granite-4.0-350m at bd8a149",
)
SMOLLM = Example(
    "smollm2-360m-instruct",
    "SmolLM2 360M Instruct",
    "Hugging Face",
    0.36,
    None,
    "HuggingFaceTB/SmolLM2-360M-Instruct at a10cc15",
)


def add_examples() -> None:
    for example in (GRANITE, SMOLLM):
        with transaction.atomic():
            if Seed.objects.get_or_create(key=f"example {example.slug}")[1]:
                queue_example(example, None, Visibility.LISTED)


def queue_example(example: Example, owner: User | None, visibility: Visibility) -> Upload:
    model, _ = Model.objects.get_or_create(
        slug=example.slug.replace(".", "-"),
        defaults={
            "name": example.name,
            "organisation": example.organisation,
            "parameters_b": example.parameters_b,
            "release_date": example.release_date,
            "open_weights": True,
        },
    )
    fields = {
        "model_id": model.pk,
        "visibility": visibility,
        "temperature": 0,
        "prompt_style": "chat, zero-shot",
        "notes": f"Unedited replies of {example.weights}, greedy, at most 640 new tokens.",
    }
    with example.path.open("rb") as file:
        upload = store_draft(
            file, example.path.name, owner=owner, benchmark=HUMANEVAL.name, submit_as=fields
        )
    ask_to_read(upload)
    return upload
