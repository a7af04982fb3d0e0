"""Which of the site's addresses an export holds, and the file that each becomes."""

import hashlib
import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django.contrib.auth.models import AnonymousUser
from django.urls import Resolver404, ResolverMatch, resolve, reverse
from django.utils.text import slugify

from leaderboard.benchmarks import registry
from leaderboard.rankings.listing import current_listing
from leaderboard.submissions.models import Submission

# By view: the parameters that each get a file. A link with any other is left out.
_EXPORTED = {
    "board": "benchmark k sort format",
    "measures": "benchmark k sort format",
    "reported": "benchmark k format",
    "charts": "benchmark k format",
    "overall": "benchmark k format",
    "languages": "benchmark from k format",
    "problems": "benchmark k topic format",
    "problem": "benchmark format",
    "diagram": "benchmark",
    "model": "benchmark k s format table",
    "model-badge": "benchmark",
    "submission": "benchmark k mode format table",
    "results": "benchmark mode",
    "badge": "benchmark",
    "compare": "benchmark k s format table export",
    "benchmarks": "",
    "download-prompts": "benchmark",
    "method": "",
}
# These only keep a reader's place, so a view that does not export them is reached without them.
_DROPPABLE_PARAMETERS = {"k", "sort", "page", "benchmark"}
_NEED_A_SCORE = ("problems", "problem", "download-prompts")
_DEFAULT_TO_HUMANEVAL = ("board", "measures", "reported", "charts", "problems", "compare")
_PLAIN_PATH = re.compile(r"/([a-z\d-]+/)*(badge\.svg)?")

Query = list[tuple[str, str]]


class Addresses:
    def __init__(self) -> None:
        public, listing = registry.open_to(AnonymousUser()), current_listing()
        listed = Submission.objects.listed().filter(benchmark__in=list(public))
        self._listed_keys = set(listed.values_list("key", flat=True))
        self._scored = {name for name, benchmark in public.items() if listing.results(benchmark)}

    def exported_as(self, address: str) -> str | None:
        """Return the one way to write the address that stands for it, or None if none does."""
        parts = urlsplit(address)
        try:
            match = resolve(unquote(parts.path))
        except Resolver404:
            return None
        query = parse_qsl(parts.query)
        view, asked = match.view_name, dict(query)
        # There is a page for every answer and every pair of answers, which is too many.
        task_id = match.kwargs.get("task_id") if view == "answers" else asked.get("problem")
        if task_id:
            place = urlencode([pair for pair in query if pair[0] == "benchmark"])
            return self.exported_as(f"{reverse('problem', args=[task_id])}?{place}")
        if view not in _EXPORTED or not self._is_wanted(match, query):
            return None
        kept = set(_EXPORTED[view].split()) - ({"sort"} if "format" in asked else set())
        if asked.keys() - kept - _DROPPABLE_PARAMETERS:
            return None
        usual = [("k", "1"), ("sort", "rank"), ("mode", "cleaned")]
        usual += [("benchmark", registry.DEFAULT.name)] if view in _DEFAULT_TO_HUMANEVAL else []
        query = [pair for pair in query if pair[0] in kept and pair not in usual]
        return f"{parts.path}?{urlencode(sorted(query, key=lambda pair: pair[0]))}".rstrip("?")

    def _is_wanted(self, match: ResolverMatch, query: Query) -> bool:
        keys = [key for name, key in query if name == "s"]
        if match.view_name == "compare" and len(keys) < 2:
            return False  # It would ask which models to compare.
        if match.view_name in _NEED_A_SCORE:
            return dict(query).get("benchmark", registry.DEFAULT.name) in self._scored
        # A visitor who has the link may see an unlisted one, so the view would not refuse it.
        keys += [match.kwargs["key"]] if "key" in match.kwargs else []
        return self._listed_keys.issuperset(keys)


def file_for(address: str, suffix: str) -> str:
    """Return a name that is safe on any file system, and is the same in every export."""
    if _PLAIN_PATH.fullmatch(address):
        return address[1:] + ("index.html" if address.endswith("/") else "")
    folder, rest = re.split("[/?]", address[1:], maxsplit=1)
    words = slugify(re.sub(r"\W", " ", unquote(rest)))[:80]
    digest = hashlib.sha256(address.encode()).hexdigest()[:12]
    return f"{folder or 'boards'}/{words}-{digest}{suffix}"
