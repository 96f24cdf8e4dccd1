"""SGLang's own flags, timing and tracing around a scripted model, since its kernels on PyPI need a GPU.

A request waits in the queue for `queue` ms, and its prefill takes `prefill` ms.
"""

import argparse
import json
import pickle
import time
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer

from sglang.srt.observability.req_time_stats import (
    APIServerReqTimeStats,
    SchedulerReqTimeStats,
)
from sglang.srt.observability.trace import (
    SpanAttributes,
    extract_trace_headers,
    process_tracing_init,
    trace_set_thread_info,
)
from sglang.srt.server_args import ServerArgs


def generate(rid: str, plan: dict, headers: dict) -> Iterator[str]:
    """Stamps the stages in the order in which SGLang's tokenizer and scheduler do."""
    front = APIServerReqTimeStats()
    front.init_trace_ctx(rid, None, extract_trace_headers(headers))
    front.set_created_time()
    front.set_tokenize_finish_time()
    front.set_api_server_dispatch_time()
    sent = pickle.dumps(front)
    front.set_api_server_dispatch_finish_time()

    scheduler = SchedulerReqTimeStats.new_from_obj(pickle.loads(sent))
    scheduler.set_scheduler_recv_time()
    scheduler.set_wait_queue_entry_time()
    time.sleep(plan.get("queue", 0) / 1000)
    scheduler.set_forward_entry_time()
    time.sleep(plan.get("prefill", 0) / 1000)
    scheduler.set_prefill_finished_time()
    front.set_first_token_time()
    for word in ["Tides", "turn", "twice", "a", "day", "in", "this", "harbour."]:
        yield f"{word} "
        time.sleep(0.03)
    scheduler.set_completion_time()
    attributes = {SpanAttributes.GEN_AI_REQUEST_ID: rid, SpanAttributes.GEN_AI_RESPONSE_MODEL: "scripted"}
    front.set_finished_time(span_attrs=attributes)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        plan = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        rid = uuid.uuid4().hex
        for word in generate(rid, plan, {name.lower(): value for name, value in self.headers.items()}):
            chunk = {"id": rid, "object": "chat.completion.chunk", "choices": [{"delta": {"content": word}}]}
            self.wfile.write(f"data: {json.dumps(chunk, separators=(',', ':'))}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")


parser = argparse.ArgumentParser()
ServerArgs.add_cli_args(parser)
flags = parser.parse_args()
if flags.enable_trace:
    process_tracing_init(flags.otlp_traces_endpoint, flags.otlp_service_name, flags.trace_modules)
    trace_set_thread_info("Tokenizer")
HTTPServer((flags.host, flags.port), Handler).serve_forever()
