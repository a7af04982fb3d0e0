from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView

from leaderboard.api.root import api
from leaderboard.gateway.errors import server_error
from leaderboard.pages import (
    account,
    answers,
    board,
    compare,
    exports,
    health,
    manage,
    model,
    problems,
    sources,
    staff,
    submission,
    upload,
)

admin.site.site_header = admin.site.site_title = "HumanEval Leaderboard"
handler500 = server_error

urlpatterns = [
    path("", board.board, name="board"),
    path("charts/", board.charts, name="charts"),
    path("reported/", board.reported, name="reported"),
    path("models/<slug:slug>/", model.model, name="model"),
    path("problems/", problems.problems, name="problems"),
    path("problems/<path:task_id>", problems.problem, name="problem"),
    path("method/", TemplateView.as_view(template_name="method.html"), name="method"),
    path("compare/", compare.compare, name="compare"),
    path("upload/", upload.upload, name="upload"),
    path("upload/example/", upload.try_example, name="try-example"),
    path("upload/example.jsonl", upload.download_example, name="download-example"),
    path("upload/prompts.jsonl", upload.download_prompts, name="download-prompts"),
    path("upload/<slug:key>/field/", upload.choose_field, name="choose-field"),
    path("upload/<slug:key>/", upload.draft, name="draft"),
    path("upload/<slug:key>/status/", upload.draft_status, name="draft-status"),
    path("upload/<slug:key>/discard/", upload.discard, name="discard-draft"),
    path("submissions/", submission.own_submissions, name="own-submissions"),
    path("submissions/<slug:key>/", submission.submission, name="submission"),
    path("submissions/<slug:key>/progress/", submission.progress, name="progress"),
    path("submissions/<slug:key>/edit/", manage.edit, name="edit"),
    path("submissions/<slug:key>/withdraw/", manage.withdraw, name="withdraw"),
    path("submissions/<slug:key>/delete/", manage.delete, name="delete"),
    path("submissions/<slug:key>/cancel/", manage.cancel, name="cancel"),
    path("submissions/<slug:key>/retry/", manage.retry, name="retry"),
    path("submissions/<slug:key>/review/", staff.review, name="review"),
    path("submissions/<slug:key>/rejudge/", staff.rejudge, name="rejudge"),
    path("submissions/<slug:key>/answers/<path:task_id>", answers.answers, name="answers"),
    path("submissions/<slug:key>/fetch/", sources.fetch, name="fetch"),
    path("submissions/<slug:key>/results.jsonl", exports.results, name="results"),
    path("submissions/<slug:key>/badge.svg", exports.badge, name="badge"),
    path("accounts/", account.account, name="account"),
    path("accounts/email/", account.email, name="email"),
    path("accounts/tokens/<int:token_id>/revoke/", account.revoke, name="revoke"),
    path("accounts/", include("leaderboard.accounts.urls")),
    path("staff/", staff.overview, name="staff"),
    path("staff/rejudge/", staff.rejudge, name="rejudge-all"),
    path("api/v1/", api.urls),
    # The admin's own log-in form has no rate limit.
    path("admin/login/", RedirectView.as_view(pattern_name="login", query_string=True)),
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url="/static/icon.svg"), name="favicon"),
    path("healthz", health.healthz, name="healthz"),
]
