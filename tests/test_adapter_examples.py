"""Each example in examples/memories runs with no key, and prints what it is there to show."""

import re
import runpy

import pytest
from support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")

PRINTED = {
    "conversation_buffer": [
        "Human: 도서관 회원이 되고 싶어요.",
        "AI: 주소를 확인할 서류가 필요합니다.",
        "['HumanMessage', 'AIMessage']",
        "- 다섯 권",
        "- 2주",
        "6 messages are stored",
    ],
    "conversation_entities": [
        "멋진 계획이네요.",
        "{'다온': '다온은 제빵사다.', '하람': '하람은 가게의 회계를 맡는다.'}",
        "After a restart: 다온은 제빵사다.",
    ],
    "conversation_summary": [
        "System: A dinner for nine, with no nuts.",
        "Human: And what about a dessert?",
        "AI: Baked pears would suit.",
    ],
    "conversation_window": [
        "['What will it cost?', 'Twelve euros, with a new tube.', 'When can I collect it?', 'After four.']",
        "AI: Twelve euros, with a new tube.",
        "Human: When can I collect it?",
        "AI: After four.",
        "8 messages are stored",
    ],
    "langgraph_store": ["mina: 가을에 10km 완주가 목표다. 내리막에서 무릎이 아팠다.", "joon: 아직 기억이 없어요."],
    "mem0_memory": [
        "UPDATE of: My piano lesson is at 6pm.",
        "['My piano lesson moved to 7pm.', 'I prefer short answers.', 'My hands shook at the spring recital.']",
        "My piano lesson is at 7pm on Fridays.",
        "['ADD', 'UPDATE', 'UPDATE', 'DELETE']",
    ],
    "retriever": ["payments/refunds.md | Refunds over $500 need a lead's approval."],
    "trimming": [
        "system | 너는 요리 도우미다.",
        "human | 고기는 빼 주세요.",
        "ai | 두부를 넣겠습니다.",
        "['system', 'human']",
        "2 recent messages; 32 of 45 tokens",
    ],
}


@pytest.mark.parametrize("example", sorted((ROOT / "examples" / "memories").glob("*.py")), ids=lambda path: path.stem)
def test_example(example, capsys, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == PRINTED[example.stem]


def test_the_code_on_the_docs_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "memories.md").read_text(encoding="utf-8")
    for code in re.findall(r"(?s)```python\n(.*?)```", page):
        exec(code, {})
    printed = capsys.readouterr().out
    assert re.search(r"(?s)My knee hurt.*moved to 7pm.*Human: My tyre is flat", printed)
    assert "6pm" not in printed
