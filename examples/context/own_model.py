"""The whole flow for a model call of your own: profile, search, budget, trimming. The people are invented."""

import os
import tempfile

from pydantic import BaseModel

from wikimem import WikiMemory


class Advice(BaseModel):
    steps: list[str]


TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "book_room",
            "description": "Book a meeting room for a rehearsal.",
            "parameters": {"type": "object", "properties": {"day": {"type": "string"}}},
        },
    }
]
messages = [{"role": "system", "content": "You coach people for talks."}]
for slide in range(1, 31):
    messages.append({"role": "user", "content": f"Is slide {slide} clear enough?"})
    messages.append({"role": "assistant", "content": "Yes, once its title is shorter."})
messages.append({"role": "user", "content": "How do I keep from freezing in the demo?"})

with tempfile.TemporaryDirectory() as folder:
    os.environ["WIKIMEM_HOME"] = f"{folder}/personal"
    with WikiMemory.init(f"{folder}/wiki", "noor", model="") as memory:
        memory.remember("I prefer advice as a short list.", personal=True, topic="profile")  # always loaded
        memory.remember("I froze in the March demo when the wifi failed.", personal=True, topic="episodes")  # searched
        memory.remember("I repotted my fern on Sunday.", personal=True, topic="episodes")
        request = memory.prepare(messages, tools=TOOLS, response_format=Advice, budget=700)

# Next: client.chat.completions.parse(model=…, messages=request.messages, tools=…, response_format=Advice)
print(request.messages[-1]["content"], end="\n\n")
for part, tokens in request.tokens.items():
    print(f"{part:<13}{tokens:>4}")
print(f"{sum(request.tokens.values())} of {request.budget} tokens.", *request.left_out)
