from datetime import datetime

import pytest
from support import texts, write

from wikimem.agent.distil.dates import resolved, unmarked

# Half past midnight on a Tuesday in Seoul, which is still Monday in UTC.
SAID = datetime.fromisoformat("2025-03-04T00:30:00+09:00")


@pytest.mark.parametrize(
    "marked",
    [
        "내일(2025-03-05) 점검",
        "모레(2025-03-06)부터 시행",
        "다음 주 월요일(2025-03-10)부터 적용",
        "다음주(2025-03-10 주)부터 매주 회의",
        "금요일(2025-03-07)부터 적용",
        "다음 달 1일(2025-04-01)에 종료",
        "지난달(2025-02)에 계약",
        "내년(2026)부터 인상",
        "The freeze starts tomorrow (2025-03-05).",
        "It ends the day after tomorrow (2025-03-06).",
        "Starting Monday (2025-03-10), we ship every day.",
        "It is due next Friday (2025-03-14), not this Friday (2025-03-07).",
        "Signed last Tuesday (2025-02-25), due Monday next week (2025-03-10).",
        "Prices rise next quarter (2025-Q2) and next year (2026).",
        "We left 2 weeks ago (2025-02-18).",
        "From next month (2025-04) we meet every week.",
        "낼(2025-03-05) 점검",
        "점검은 낼(2025-03-05)부터",
        "2주 뒤(2025-03-18)에 이전합니다",
        "금주 금요일(2025-03-07) 마감",
        "We'll migrate in two weeks (2025-03-18).",
        # These count from no particular day, or from another one.
        "Deploys go out on Thursdays.",
        "Invoices are paid the next month.",
        "Reports cover the last week of each month.",
        "매월 정산은 다음 달 5일에 합니다",
        "월요일부터 금요일까지 근무",
        "다음 주소로 보내세요",
        "오늘날의 기준",
        "다음 달 31일",
        "회비는 카드로 낼 수 있습니다",
        "가입 3일 후 메일을 보냅니다",
        "30일 후 삭제됩니다",
        "차주 연락처는 총무팀에 있습니다",
        "Refunds arrive in 3 days.",
        "If you cancel, the data will go in 30 days.",
        "Run `report --since yesterday`.",
    ],
)
def test_relative_dates_get_their_date_by_the_speakers_calendar(marked):
    said = unmarked(marked)
    assert "(202" not in said
    assert resolved(said, SAID) == marked == resolved(marked, SAID)
    assert resolved(said, None) == said


def test_a_fact_carries_the_date_and_its_quotation_does_not(memory, tmp_path, server):
    said = "내일부터 운영 DB 접속은 반드시 승인을 받아야 합니다"
    chat = write(tmp_path, "c.jsonl", f'{{"time": "{SAID.isoformat()}", "speaker": "지우", "text": "{said}"}}\n')
    memory.ingest(chat)
    assert texts(memory.facts()) == [said.replace("내일", "내일(2025-03-05)")]
    assert memory.facts()[0].sources[0].quote == said
