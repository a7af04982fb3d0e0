"""A submission's results as JSONL, and its score as a badge."""

import json

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse

from leaderboard import lookups
from leaderboard.catalogue.licensing import may_show_code
from leaderboard.pages.shared import badges, parameters
from leaderboard.pages.shared.downloads import attachment
from leaderboard.rankings.answers import sample_results
from leaderboard.rankings.results import Result, result_of


def _result(request: HttpRequest, key: str) -> Result:
    submission = lookups.submission(request, key)
    result = result_of(submission, parameters.chosen_benchmark(request, submission.benchmark_id))
    shown = parameters.in_chosen_mode(request, result) if result else None
    if shown is None:
        raise Http404
    return shown


def results(request: HttpRequest, key: str) -> StreamingHttpResponse:
    result = _result(request, key)
    evaluation, submission = result.evaluation, result.submission
    if evaluation.from_snapshot:
        raise Http404
    with_code = may_show_code(submission, request.user)
    rows = sample_results(evaluation, 0, evaluation.total, with_code=with_code)
    lines = (json.dumps(row) + "\n" for row in rows)
    name = f"{submission.model.name} {evaluation.benchmark_id} {evaluation.mode}"
    return StreamingHttpResponse(lines, "application/jsonl", headers=attachment(name, "jsonl"))


def badge(request: HttpRequest, key: str) -> HttpResponse:
    return badges.picture_of(request, _result(request, key))
