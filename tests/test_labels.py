"""Facts about things that differ only by a label, and labels that are themselves corrected. All are invented."""

import pytest
from support import chat_file, texts, write

TWO_THINGS = [
    ("Server A has 16 GB of RAM.", "Server B has 32 GB of RAM."),
    ("P1 incidents must be acknowledged within 5 minutes.", "P2 incidents must be acknowledged within 30 minutes."),
    ("API v1 allows 100 requests per minute.", "API v2 allows 500 requests per minute."),
    ("Plan A costs $10 a month.", "Plan B costs $25 a month."),
    ("Sprint 14 ends on 3 March.", "Sprint 15 ends on 17 March."),
    ("Flight KE901 leaves at 13:00.", "Flight KE902 now leaves at 21:00."),
    ("The freezer must stay at -18 degrees.", "The freezer alarm goes off at -10 degrees."),
    ("The oven must stay at 180 degrees.", "The oven fan switches on at 60 degrees."),
    ("The 2nd floor has 40 desks.", "The 3rd floor has 25 desks."),
    ("The 2024 budget is $40,000.", "The 2025 budget is now $55,000."),
    ("Mina owns cluster A.", "Joon owns cluster B."),
    ("We pay $200 a month for server A.", "We pay $350 a month for server B."),
    ("Team A meets on Mondays.", "Team B moved its meeting to Thursdays."),
    ("FYI, warehouse 2 closes at 5pm.", "FYI, warehouse 7 closes at 9pm."),
    ("1층 회의실 정원은 6명입니다.", "2층 회의실 정원은 12명입니다."),
    ("A팀 주간 회의는 월요일입니다.", "B팀 주간 회의는 수요일입니다."),
    ("2024년 연차는 15일입니다.", "2025년 연차는 17일입니다."),
    ("서버 A는 메모리가 16GB입니다.", "서버 B는 메모리가 32GB입니다."),
    ("2층 프린터는 월요일에 점검합니다.", "3층 프린터 점검은 목요일로 바뀌었습니다."),
    ("1주차 과제 마감은 금요일입니다.", "2주차 과제 마감은 수요일입니다."),
    ("A동 담당자는 민수님입니다.", "B동 담당자는 지영님입니다."),
    ("냉동고는 영하 18도를 유지해야 합니다.", "냉동고 경보는 영하 10도에서 울립니다."),
]
CORRECTED = [
    ("We run Postgres 14.", "We now run Postgres 16."),
    ("The standup is in room A.", "The standup moved to room B."),
    ("The launch is in Q2.", "The launch moved to Q3."),
    ("Server A has 16 GB of RAM.", "Server A now has 32 GB of RAM."),
    ("The Q1 budget is $40,000.", "The Q1 budget was raised to $55,000."),
    ("The design team sits on the 2nd floor.", "The design team moved to the 4th floor."),
    ("2 approvals are required for a merge.", "3 approvals are now required for a merge."),
    ("Backups are kept for 30 days.", "Starting in Q3, backups are kept for 90 days."),
    ("The demo is in room A at 3pm.", "The demo moved to room B at 4pm."),
    ("주간 회의는 3층에서 합니다.", "주간 회의는 5층으로 옮겼습니다."),
    ("DB는 Postgres 14를 씁니다.", "DB는 이제 Postgres 16을 씁니다."),
    ("1층 회의실 정원은 6명입니다.", "1층 회의실 정원은 이제 8명입니다."),
    ("비품 창고 3층입니다.", "비품 창고 5층으로 옮겼습니다."),
    ("식대 한도는 1만원입니다.", "3월부터 식대 한도는 12000원입니다."),
    ("주 2회 재택이 원칙입니다.", "이제 주 3회 재택이 원칙입니다."),
]
BOTH_MAY_HOLD = [
    ("The demo is in room A at 3pm.", "The demo is in room B at 4pm."),
    ("We replaced disk A.", "We replaced disk B."),
    ("We support Python 3.11.", "We now support Python 3.12."),
    ("Mina owns cluster A.", "Mina now owns cluster B."),
    ("Sprint 14 ends on Friday.", "Sprint 15 ends on Friday."),
]


def current_after(memory, pairs):
    """The texts that stay current, with a team for each pair."""
    for team, pair in enumerate(pairs):
        for text in pair:
            memory.remember(text, f"t{team}")
    return [tuple(texts(memory.facts(f"t{team}"))) for team in range(len(pairs))]


def test_facts_about_two_things_both_stay_unmarked(memory, root):
    assert list(map(set, current_after(memory, TWO_THINGS))) == list(map(set, TWO_THINGS))
    assert [page for page in root.rglob("*.md") if "may conflict" in page.read_text()] == []


def test_a_label_that_is_the_value_is_corrected(memory):
    assert current_after(memory, CORRECTED) == [(new,) for _, new in CORRECTED]


def test_a_label_that_may_be_one_more_retires_nothing(memory):
    assert list(map(set, current_after(memory, BOTH_MAY_HOLD))) == list(map(set, BOTH_MAY_HOLD))


@pytest.mark.parametrize("size", [16, 32])
def test_each_labelled_thing_is_ingested_and_answered_for_itself(memory, tmp_path, size):
    said = {"B": "Server B must always have 16 GB of RAM.", "A": f"Server A must always have {size} GB of RAM."}
    for day, text in enumerate(said.values(), 2):
        memory.ingest(chat_file(tmp_path, f"Ana: {text}", day=day))
    assert set(texts(memory.facts())) == set(said.values())
    assert memory.ask("How much RAM must Server B have?").citations[0].text == said["B"]


@pytest.mark.parametrize(
    ("pair", "question"),
    [
        (TWO_THINGS[0], "How much RAM does Server A have?"),
        (TWO_THINGS[1], "How soon must P1 incidents be acknowledged?"),
        (TWO_THINGS[14], "1층 회의실 정원은?"),
    ],
)
def test_a_newer_fact_about_another_thing_does_not_go_first(memory, pair, question):
    for text in pair:
        memory.remember(text)
    assert memory.ask(question).citations[0].text == pair[0]


def test_a_changed_label_in_a_note_is_no_mended_slip(memory, tmp_path):
    for flight in ("KE901", "KE902"):
        note = f"# Travel\n\n- Hotels are capped at $150 a night.\n- Staff must always take flight {flight} to Paris.\n"
        memory.ingest(write(tmp_path, "travel.md", note))
    assert ["KE902" in text for text in texts(memory.facts()) if "flight" in text] == [True]
