"""A chat back end on FastAPI. The request's body says where to spend time. It knows nothing of firstink."""

import asyncio
import json
import os

from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse
from opentelemetry import trace

if "WITH_LANGFUSE" in os.environ:
    from langfuse.openai import AsyncOpenAI
else:
    from openai import AsyncOpenAI

app = FastAPI()
client = AsyncOpenAI()


@app.post("/api/chat")
async def chat(request: Request):
    prompt = (await request.body()).decode()
    with trace.get_tracer("app").start_as_current_span("retrieve", attributes={"query": prompt}):
        await asyncio.sleep(json.loads(prompt).get("retrieval", 0) / 1000)
    messages = [{"role": "user", "content": prompt}]
    chunks = await client.chat.completions.create(model="scripted", messages=messages, stream=True)

    async def words():
        async for chunk in chunks:
            if chunk.choices and chunk.choices[0].delta.content:
                yield chunk.choices[0].delta.content

    return StreamingResponse(words(), media_type="text/plain")
