"""One invented trip plan under each kind of history. A window forgets how it began, and the summary does not."""

import os
import tempfile

from wikimem import WikiMemory

PLAN = [
    "다음 달에 통영으로 가족 여행을 가려고 해요.",
    "여행 기간은 2박 3일이에요.",
    "동행은 아이 둘이에요.",
    "예산은 70만원이에요.",
    "굴 요리는 빼 주세요.",
    "그쪽은 요즘 날씨가 어때요?",
    "90만원으로 올릴게요.",
    "케이블카는 오래 기다리나요?",
    "시장은 아침 일찍 여나요?",
    "주차는 편한가요?",
]
HISTORIES = {
    "buffer": {},
    "window": {"k": 2},
    "tokens": {"history_tokens": 300},
    "summary": {"history_tokens": 300},
}

with tempfile.TemporaryDirectory() as folder:
    os.environ["WIKIMEM_HOME"] = f"{folder}/personal"
    with WikiMemory.init(f"{folder}/wiki", model="") as memory:
        for history, size in HISTORIES.items():
            options = {"thread": history, "history": history, **size}
            for said in PLAN:
                memory.ask(said, **options)
            answer = memory.ask("지금까지 말한 조건을 정리해 줘", **options)
            used = answer.tokens["summary"] + answer.tokens["recent"]
            print(f"{history}: {used} tokens of history, {len(memory.thread(history))} turns stored")
            print(answer.text, end="\n\n")
