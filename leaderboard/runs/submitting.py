"""Makes an ordinary submission from a run's replies to one benchmark."""

from collections import Counter
from typing import Any

from django.db import transaction

from evaluator.providers.known import KNOWN_PROVIDERS
from evaluator.providers.usage import NOTHING, Usage
from leaderboard.benchmarks import registry
from leaderboard.runs import planning
from leaderboard.runs.models import Part, Reply, Run
from leaderboard.submissions import intake
from leaderboard.submissions.models import Model, Sample, Upload, Visibility
from leaderboard.submissions.naming import new_slug

_ROWS_PER_QUERY = 500
# The organisation for the first word of an id on OpenRouter or Hugging Face, as in openai/gpt-4o.
_MAKERS = {
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "google": "Google",
    "ibm-granite": "IBM",
    "moonshotai": "Moonshot AI",
    "meta-llama": "Meta",
    "deepseek": "DeepSeek",
    "qwen": "Alibaba (Qwen)",
}


@transaction.atomic
def submit(part: Part) -> None:
    """Make the part's submission. Raises LimitReached, and then leaves the replies as they were."""
    if Part.objects.select_for_update().filter(pk=part.pk, submitted_count=None).first() is None:
        return
    run, upload = Run.objects.get(pk=part.run_id), _as_upload(part)
    endings = Counter(part.replies.exclude(ending="").values_list("ending", flat=True))
    details: dict[str, Any] = {
        "model_id": _model_of(run).pk,
        "visibility": run.visibility,
        "notes": run.notes,
        "temperature": run.temperature,
        "prompt_style": "completion" if run.mode == "completion" else "chat, zero-shot",
        "endings": endings,
        "asked": {
            "provider": run.provider,
            "provider_title": run.provider_title,
            "model": run.model_name,
            "served_as": run.served_as,
            "prompt_version": run.prompt_version,
            "max_tokens": run.max_tokens,
            "is_token_limit_chosen": run.is_token_limit_chosen,
            "reasoning_effort": run.reasoning_effort,
        },
    }
    if part.is_second_try:
        first = run.parts.get(benchmark=part.benchmark_id, is_second_try=False).submission
        details["asked"]["second_try_of"] = first.key if first else "deleted"
        details |= {"visibility": Visibility.PRIVATE, "prompt_style": "chat, second try"}
        part.first_tries = {}
    elif run.has_second_try:
        details["asked"]["has_second_try"] = True
    part.submission, part.submitted_count = intake.accept(upload, details), upload.sample_count
    part.save(update_fields=["submission", "submitted_count", "first_tries"])
    part.replies.only("pk").delete()


def _as_upload(part: Part) -> Upload:
    upload = Upload.objects.create(
        owner_id=part.run.owner_id, benchmark_id=part.benchmark_id, state=Upload.State.READY
    )
    benchmark = registry.at_version(part.benchmark_id, part.benchmark_version)
    places = {task_id: at for at, task_id in enumerate(benchmark.outline if benchmark else ())}
    rows = sorted(
        part.replies.values_list("task_id", "number", "pk"),
        key=lambda row: (places.get(row[0], 0), row[1]),
    )
    usage = NOTHING
    for start in range(0, len(rows), _ROWS_PER_QUERY):
        ids = [pk for _, _, pk in rows[start : start + _ROWS_PER_QUERY]]
        replies = Reply.objects.in_bulk(ids)
        samples = [_sample(upload, start + at, replies[pk]) for at, pk in enumerate(ids)]
        Sample.objects.bulk_create(samples)
        usage = sum((Usage.from_record(sample.usage) for sample in samples), usage)
        upload.stored_bytes += sum(sample.length for sample in samples)
    counts = Counter(task_id for task_id, _, _ in rows)
    upload.sample_count, upload.problem_count = counts.total(), len(counts)
    upload.fewest_samples, upload.most_samples = min(counts.values()), max(counts.values())
    upload.findings = {"usage": usage.as_record()}
    upload.save()
    return upload


def _sample(upload: Upload, position: int, reply: Reply) -> Sample:
    return Sample(
        upload=upload,
        position=position,
        task_id=reply.task_id,
        text=reply.text,
        length=len(reply.text),
        usage=reply.usage,
        ending=reply.ending,
    )


def _model_of(run: Run) -> Model:
    """Return the one model of this provider and name, whoever ran it and with whatever settings."""
    name = run.answering_model
    # A catalogue model such as "o3 (high)" is named for a setting, so it cannot stand for all runs.
    entries = planning.catalogue_entries(run.provider, name)
    slugs = [entry.model_slug for entry in entries if not entry.reasoning_effort]
    if model := Model.objects.filter(owner=None, slug__in=slugs).first():
        return model
    provider = KNOWN_PROVIDERS.get(run.provider)
    maker = _MAKERS.get(name.lower().rpartition("/")[0], "")
    organisation = maker or (provider.organisation if provider else "")
    facts: dict[str, object] = {"slug": new_slug(name), "name": name, "organisation": organisation}
    price = run.price
    if price and name == run.model_name:
        facts |= {"input_price": round(price.input, 4), "output_price": round(price.output, 4)}
        facts["priced_on"] = run.priced_on
    provider_id = planning.provider_id(run.provider, name)
    return Model.objects.get_or_create(provider_id=provider_id, defaults=facts)[0]
