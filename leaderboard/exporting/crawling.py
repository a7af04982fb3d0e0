"""Asks the site's views for every address that can be reached from the first page."""

import mimetypes
import posixpath
import shutil
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urldefrag, urljoin

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.staticfiles import finders
from django.http import Http404, HttpResponseBase
from django.test import RequestFactory
from django.urls import resolve, reverse
from django.utils.http import parse_header_parameters

from leaderboard.exporting.addresses import Addresses, file_for
from leaderboard.exporting.rewriting import Link, as_static


@dataclass(frozen=True)
class _File:
    name: str
    download_as: str = ""


class Crawl:
    def __init__(self, folder: Path) -> None:
        self._folder, self._addresses = folder, Addresses()
        # By address, as any page writes it.
        self._files: dict[str, _File | None] = {}
        # Pages that are written as the site sent them, with their addresses.
        self._unfinished: deque[tuple[str, _File]] = deque()

    def run(self, on_page: Callable[[int], object]) -> int:
        """Return how many pages it wrote."""
        self._file_of(reverse("board"))
        pages = 0
        while self._unfinished:
            address, file = self._unfinished.popleft()
            path, find = self._folder / file.name, partial(self._link, address, file)
            path.write_text(as_static(path.read_bytes(), address, find), encoding="utf-8")
            on_page(pages := pages + 1)
        return pages

    def _link(self, page: str, page_file: _File, written: str) -> Link | None:
        address, fragment = urldefrag(written if written[0] == "/" else urljoin(page, written))
        if (file := self._file_of(address)) is None:
            return None
        to_top = "../" * page_file.name.count("/")
        return Link(to_top + file.name + (f"#{fragment}" if fragment else ""), file.download_as)

    def _file_of(self, address: str) -> _File | None:
        if address not in self._files:
            if address.startswith(settings.STATIC_URL):
                self._files[address] = self._copy_asset(address)
            elif (exported := self._addresses.exported_as(address)) == address:
                self._files[address] = self._fetch(address)
            else:
                self._files[address] = self._file_of(exported) if exported else None
        return self._files[address]

    def _copy_asset(self, address: str) -> _File:
        source = finders.find(address.removeprefix(settings.STATIC_URL))
        assert isinstance(source, str)
        shutil.copyfile(source, self._path_to_write(address[1:]))
        return _File(address[1:])

    def _fetch(self, address: str) -> _File | None:
        try:
            response = _as_a_visitor(address)
        except Http404:
            return None
        if response.status_code == 302:
            return self._file_of(response["Location"])
        if response.status_code != 200:
            return None
        _, disposition = parse_header_parameters(response.get("Content-Disposition", ""))
        saved_as, kind = disposition.get("filename", ""), response["Content-Type"].partition(";")[0]
        suffix = PurePosixPath(saved_as).suffix or mimetypes.guess_extension(kind) or ""
        file = _File(file_for(address, suffix), saved_as)
        with self._path_to_write(file.name).open("wb") as content:
            content.writelines(response)
        if kind == "text/html":
            self._unfinished.append((address, file))
        return file

    def _path_to_write(self, name: str) -> Path:
        """Return the path of a file of the export, and make its folder."""
        (self._folder / posixpath.dirname(name)).mkdir(parents=True, exist_ok=True)
        return self._folder / name


def _as_a_visitor(address: str) -> HttpResponseBase:
    request = RequestFactory().get(address)
    request.user, request.is_export = AnonymousUser(), True  # type: ignore[attr-defined]
    request.resolver_match = match = resolve(request.path_info)
    response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
    return response
