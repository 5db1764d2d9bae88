"""Fetching politely: one request at a time, a pause for each host, and retries."""

import json
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from minhwa_lib.corpus.cells import web_link

# Chicago asks for this pace. The Met allows 80 requests a second, and Cleveland states no limit.
SECONDS_BETWEEN_REQUESTS = 1.0
FIRST_RETRY_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 300
ATTEMPTS = 5
MAX_DOWNLOAD_BYTES = 256 * 2**20
_AGENT = "minhwa (open-access painting research)"
_PASSING = {408, 429, 500, 502, 503, 504}


class FetchError(Exception):
    def __init__(self, url: str, cause: str, status: int | None = None) -> None:
        super().__init__(f"{url}: {cause}")
        self.status = status


def _retry_after(header: str) -> float:
    """Seconds to wait. The header gives either those or a date."""
    try:
        return int(header) if header.isdigit() else (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0


class Web:
    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}
        self.client = httpx.Client(
            headers={"User-Agent": _AGENT, "AIC-User-Agent": _AGENT},
            timeout=60,
            follow_redirects=True,
            event_hooks={"request": [self._wait_turn]},  # a hook, so that redirects keep the pace too
        )

    def _wait_turn(self, request: httpx.Request) -> None:
        time.sleep(max(self._free_at.get(request.url.host, 0) - time.monotonic(), 0))
        self._free_at[request.url.host] = time.monotonic() + SECONDS_BETWEEN_REQUESTS

    def _body(self, url: str, params: Mapping[str, Any] | None) -> bytes:
        with self.client.stream("GET", url, params=params) as response:
            response.raise_for_status()
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_DOWNLOAD_BYTES:
                    raise FetchError(url, f"over the limit of {MAX_DOWNLOAD_BYTES // 2**20} MB")
            return bytes(body)

    def get(self, url: str, params: Mapping[str, Any] | None = None) -> bytes:
        if not web_link(url):
            raise FetchError(url, "not an http or https address")
        for attempt in range(ATTEMPTS):
            wait = FIRST_RETRY_SECONDS * 2**attempt
            try:
                return self._body(url, params)
            except httpx.HTTPStatusError as error:
                reply = error.response
                failure = FetchError(url, f"{reply.status_code} {reply.reason_phrase}", reply.status_code)
                wait = max(wait, _retry_after(reply.headers.get("Retry-After", "")))
                if reply.status_code not in _PASSING or wait > LONGEST_WAIT_SECONDS:
                    break
            except httpx.TransportError as error:
                failure = FetchError(url, str(error) or type(error).__name__)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise FetchError(url, str(error)) from None
            time.sleep(wait if attempt + 1 < ATTEMPTS else 0)
        raise failure

    def json(self, url: str, params: Mapping[str, Any] | None = None) -> Any:
        try:
            return json.loads(self.get(url, params))
        except ValueError:
            raise FetchError(url, "the reply is not JSON") from None
