"""A submission's results as JSONL, and its score as a badge."""

import json

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from leaderboard import lookups
from leaderboard.catalogue.licensing import may_show_code
from leaderboard.pages.shared import parameters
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
    return badge_of(request, _result(request, key))


def badge_of(request: HttpRequest, result: Result) -> HttpResponse:
    k = parameters.chosen_k(request)
    if k > result.scores.largest_k:
        raise Http404
    text = f"{result.evaluation.benchmark_title} pass@{k}"
    text += "" if result.evaluation.complete else ", partial"
    text += "".join(f" ({sign.label.lower()})" for sign in result.signs)
    left = 14 + 7 * len(text)
    context = {"text": text, "score": result.scores.at(k).value, "left": left, "width": left + 52}
    return render(request, "submission/badge.svg", context, content_type="image/svg+xml")
