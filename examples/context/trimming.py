"""Trimming: the newest turns that fit, behind a system message that always stays. The conversation is invented."""

import tempfile

from wikimem import WikiMemory

messages = [
    {"role": "system", "content": "You plan trips."},
    {"role": "user", "content": "강릉에 가요."},
    {"role": "assistant", "content": "얼마나 머무세요?"},
    {"role": "user", "content": "2박 3일이요."},
    {"role": "assistant", "content": "알겠습니다."},
    {"role": "user", "content": "방은 조용한 곳으로요."},
    {"role": "assistant", "content": "사천진 쪽이 조용합니다."},
    {"role": "user", "content": "짐은 뭘 챙길까요?"},
]

with tempfile.TemporaryDirectory() as folder, WikiMemory.init(folder, "trimming-example", model="") as memory:
    for budget in (400, 200):
        request = memory.prepare(messages, budget=budget, tokenizer="estimate")
        # A budget is a ceiling: a turn that does not fit goes whole, so no answer is left without its question.
        print(f"\n{sum(request.tokens.values())} of {budget} tokens.", *request.left_out)
        for message in request.messages:
            print(f"  {message['role']}: {message['content'].splitlines()[0]}")

print(f"\nYour own list still has {len(messages)} messages.")
