"""A program that uses a running site's API."""

from contextlib import suppress

import httpx

from tests.support.machine import wait_until


class Api:
    def __init__(self, url, token, **options):
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        self.token = token
        self.http = httpx.Client(
            base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=False, **options
        )

    def send(self, content, **fields):
        return self.http.post("/submissions", data=fields, files={"file": ("s.jsonl", content)})

    def submit(self, content, **fields):
        response = self.send(content, **fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def status(self, key):
        return self.http.get(f"/submissions/{key}").raise_for_status().json()

    def wait_for(self, key, condition, seconds=120):
        """Through any outage."""

        def met():
            with suppress(httpx.HTTPError):
                return condition(status := self.status(key)) and status

        return wait_until(met, seconds, every=0.15)

    def wait_until_done(self, key):
        status = self.wait_for(key, lambda s: s["status"] not in ("reading", "waiting", "running"))
        assert status["status"] == "done", status
        return status

    def rows(self, path, **query):
        page = self.http.get(path, params=query).raise_for_status().json()
        rows = page["rows"]
        while page["next"]:
            rows += (page := self.http.get(page["next"]).raise_for_status().json())["rows"]
        return rows


def judged(status):
    return status["evaluations"][0]["judged"] if status["evaluations"] else 0
