"""Times streams as the coding-agent harness does: the `openai` client, a thread for each open stream,
and a clock that is read in the loop over the chunks.

Usage: openai_peer.py BASE_URL STREAMS ROUNDS. It prints JSON, whose CPU time leaves out the imports.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from openai import OpenAI


def timed(client: OpenAI) -> dict[str, str | float]:
    row: dict[str, str | float] = {"time": time.time() * 1000}
    began = time.perf_counter()
    for chunk in client.chat.completions.create(
        model="scripted",
        messages=[{"role": "user", "content": "Write a story."}],
        stream=True,
        stream_options={"include_usage": True},
    ):
        elapsed = time.perf_counter() - began
        if "first_token_ms" not in row and chunk.choices and chunk.choices[0].delta.content:
            row.update(first_token_ms=elapsed * 1000, response_id=chunk.id)
    return row


def main(base_url: str, streams: int, rounds: int) -> None:
    client = OpenAI(base_url=base_url, api_key="none", max_retries=0)
    timed(client)
    cpu_before = time.process_time()
    with ThreadPoolExecutor(streams) as pool:
        rows = list(pool.map(timed, [client] * streams * rounds))
    json.dump({"rows": rows, "seconds": time.process_time() - cpu_before}, sys.stdout)


main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
