import pytest
from support import ROOT, chat_file, git, snapshot, texts, write

from wikimem import WikimemError, WikiMemory


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        (
            "platform.jsonl",
            {"data": [["6", "5"]], "deploys": [["3"], ["12", "11"]], "on-call-and-incidents": [["10"], ["15"]]},
        ),
        ("결제.jsonl", {"결제": [["5", "4"], ["10"]], "환불": [["12", "11"], ["13"]]}),
    ],
)
def test_the_example_chats_give_their_facts_on_well_named_pages(memory, name, kept):
    memory.ingest(ROOT / "examples" / name, team="t")
    pages = {}
    for fact in memory.facts():
        pages.setdefault(fact.path[2:-3], []).append([source.message for source in fact.sources])
    assert pages == kept


def test_a_fact_says_who_when_and_in_what_words(memory, root, tmp_path):
    said = "Morning all! I own the billing service."
    report = memory.ingest(chat_file(tmp_path, f"Ana: {said}", "Bo: thanks, good to know"), team="pay")
    (fact,) = memory.facts()
    (source,) = fact.sources
    assert fact.text == "Ana: I own the billing service."
    assert (source.message, source.speaker, source.time.minute, source.quote) == ("m1", "Ana", 1, said)
    assert (report.messages, report.added, report.skipped, report.pages) == (2, 1, 1, (fact.path,))
    assert git(root, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    "asked", ["is the hotel limit $90 a night", "숙박비 한도를 9만원으로 하면 안 되나요 다들 ㅎㅎ"]
)
def test_a_question_without_its_mark_is_no_fact(memory, tmp_path, asked):
    assert memory.ingest(chat_file(tmp_path, f"Ana: {asked}")).added == 0


def test_a_proposal_that_nobody_took_up_is_dropped(memory, tmp_path):
    memory.ingest(chat_file(tmp_path, "Ana: let's cap hotel stays at $90 a night", "Bo: no, that's too low"))
    assert memory.facts() == []


def test_a_fact_goes_under_an_existing_topic_where_one_fits(memory, root):
    write(root, "ops/Kafka.md", "# Kafka\n\nOur message bus.\n")
    memory.remember("Parking permits are issued by reception.", "ops", "building")
    assert memory.remember("Kafka topics keep their data for a week.", "ops").path == "ops/Kafka.md"
    assert memory.remember("Parking permits must be shown on the dashboard.", "ops").path == "ops/building.md"
    assert memory.remember("Parking permits cost nothing.", "sales").path == "sales/office.md"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("스탠드업은 10시", "스탠드업 11시로 변경"),
        ("Production deploys go out on Tuesdays.", "we're moving deploys to Thursday"),
        ("Refunds over $500 need approval.", "Refunds over $800 need approval."),
        ("The trial lasts 14 days.", "Correction: the trial is 21 days, not 14 days."),
        ("Standup is at 10.", "Standup is at 11."),
        ("결제 담당은 민지님입니다", "이제 결제 담당은 도하님입니다"),
        ("The head of Design is Ana Silva.", "The head of Design is Bo Chen."),
        ("Acme was founded in Porto.", "Acme was founded in Braga."),
        ("FYI the invoice job runs at 2am, so avoid edits then", "The invoice job starts at 5am, in case you wonder"),
        ("Our couriers are booked through Swiftline.", "We replaced our couriers. They are booked through Redvan."),
        ("광고 예산은 월 300만원이니까 넘기지 마세요", "광고 예산은 월 500만원입니다. 집행하실 때 참고요"),
        ("We use Trello for ticket tracking.", "We no longer use Trello for ticket tracking."),
    ],
)
def test_a_correction_replaces_the_old_fact(memory, old, new):
    first, second = memory.remember(old), memory.remember(new)
    assert [(fact.id, fact.replaced_by) for fact in memory.facts(outdated=True)] == [
        (second.id, None),
        (first.id, second.id),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Team Blue owns billing", "Team Blue also runs on-call"),
        ("Prod deploys go out on Tuesdays.", "Staging deploys now go out on Mondays."),
        ("Deploys go out on Tuesdays.", "Staging deploys moved to Mondays."),
        ("App logs are kept for 30 days.", "Audit logs are now kept for 400 days."),
        ("Standup is at 10:00.", "Standup is moved to 11:00 today."),
        ("Room 1 has 4 seats.", "Room 2 has 6 seats."),
        ("The office is closed on 25 December.", "The office is closed on 1 January."),
        ("Ana reports to Bo.", "Bo reports to Ana."),
        ("Refund requests are answered in 2 days.", "Refund requests must be made within 30 days."),
        ("Refund requests are answered in 2 days.", "Refund requests must now be made within 30 days of purchase."),
        ("Deploys go out on Tuesdays.", "Starting Monday, deploys are moved to the new runner."),
        ("The head of Design is Ana Silva.", "The head of Sales is Bo Chen."),
        ("The chief engineer of Acme is Ana Silva.", "The chief engineer of Initech is Bo Chen."),
        ("Ana speaks French.", "Ana speaks German."),
        ("We run 6 replicas of the billing service.", "We run 2 replicas of the search service."),
        ("The shop opens at 9am.", "On Sundays the shop opens at 11am."),
        ("Attachments can be 20 MB.", "Attachments are limited to 5 files."),
        ("The free plan costs $0.", "The pro plan now costs $20."),
        ("야근 식대는 1만원입니다", "주말 식대는 2만원으로 변경합니다"),
    ],
)
def test_a_true_fact_is_not_retired(memory, old, new):
    memory.remember(old)
    memory.remember(new)
    assert sorted(texts(memory.facts())) == sorted([old, new])


def test_when_unsure_both_stay_marked_and_the_newer_answers_first(memory, root):
    old = memory.remember("App logs are searchable for 30 days.")
    new = memory.remember("App logs stick around for 14 days, so export what you need.")
    assert f"[^{new.id}] (may conflict with [^{old.id}])" in (root / old.path).read_text()
    assert [hit.fact for hit in memory.ask("How long are app logs searchable?").citations] == [new.id, old.id]


def test_the_time_said_decides_and_a_change_back_is_a_change(memory, tmp_path):
    memory.ingest(chat_file(tmp_path, "Ana: Sprint planning has moved to Thursdays.", day=20))
    memory.ingest(chat_file(tmp_path, "Bo: Sprint planning is on Tuesdays.", day=2))
    assert texts(memory.facts()) == ["Sprint planning has moved to Thursdays."]
    memory.ingest(chat_file(tmp_path, "Bo: Sprint planning is on Tuesdays.", day=25))
    assert [(fact.sources[0].time.day, fact.outdated) for fact in memory.facts(outdated=True)] == [
        *[(25, False), (2, True), (20, True)]
    ]


def test_only_new_messages_are_handled_here_or_in_a_clone(memory, root, tmp_path):
    lines = ["Ana: Expense reports are due on the last Friday of the month.", "Bo: what's the hotel limit?"]
    memory.ingest(chat_file(tmp_path, *lines))
    before = snapshot(root)
    assert memory.ingest(tmp_path / "chat.jsonl").skipped == 2
    assert snapshot(root) == before
    longer = chat_file(tmp_path, *lines, "Ana: $150 a night", f"Cy: Reminder: {lines[0][5:]}", name="longer.jsonl")
    report = memory.ingest(longer)
    assert (report.added, report.confirmed) == (1, 1)
    assert "What's the hotel limit? — $150 a night" in texts(memory.facts())
    git(tmp_path, "clone", root, "clone")
    with WikiMemory(tmp_path / "clone") as clone:
        assert clone.ingest(longer).pages == ()


def test_two_exports_with_one_name_and_the_same_ids_are_two_chats(memory, tmp_path):
    chat_file(tmp_path, "Ana: Laptops are replaced every four years.", name="in/it/messages.jsonl")
    chat_file(tmp_path, "Ana: Invoices are paid within 30 days.", name="in/pay/messages.jsonl")
    memory.ingest(tmp_path / "in")
    assert {fact.sources[0].origin for fact in memory.facts()} == {"it/messages.jsonl", "pay/messages.jsonl"}


def test_again_brings_back_a_fact_that_was_reverted(memory, root, tmp_path):
    chat = chat_file(tmp_path, "Ana: Laptops are replaced every four years.")
    memory.ingest(chat)
    git(root, "revert", "--no-edit", "HEAD")
    assert memory.ingest(chat).added == 0
    assert memory.ingest(chat, again=True).added == 1


def test_minutes_give_their_outcomes_with_what_they_are_about(memory, tmp_path):
    minutes = """\
# Weekly
Present: Ana, Bo
## Storage
### Moving to object storage
- Ana: the disks are expensive and always full
- Bo: I think it might be slower
- Conclusion:
  - move the archive first
  - keep hot data on disk
## 결정 사항
- 사무실 주차는 월 10회까지 지원
"""
    memory.ingest(write(tmp_path, "2026-03-02.md", minutes), team="t")
    assert [(fact.path, fact.text) for fact in memory.facts()] == [
        ("t/storage.md", "Moving to object storage › Conclusion: move the archive first; keep hot data on disk"),
        ("t/사무실.md", "사무실 주차는 월 10회까지 지원"),
    ]


def test_the_wiki_does_not_learn_from_its_own_pages(memory, root):
    memory.remember("Laptops are replaced every four years.", "it")
    assert memory.ingest(root / "it", team="other").messages == 0


def test_a_secret_reaches_no_file(memory, root, tmp_path):
    report = memory.ingest(chat_file(tmp_path, "Ana: The password is Otter-99-Blue. Laptops are replaced every June."))
    memory.remember("The router password is Otter-99-Blue")
    with memory.chat() as chat:
        chat.say("My password is Otter-99-Blue.")
    files = [path for folder in (root, tmp_path / "home") for path in folder.rglob("*") if path.is_file()]
    assert (report.secrets_removed, report.added) == (1, 1)
    assert b"Otter-99" not in git(root, "log", "-p").encode() + b"".join(path.read_bytes() for path in files)


def test_a_bad_file_stops_the_run_before_any_write(memory, root, tmp_path):
    chat_file(tmp_path, "Ana: Laptops are replaced every four years.", name="in/a.jsonl")
    write(tmp_path, "in/b.jsonl", "{oops\n")
    before = snapshot(root)
    with pytest.raises(WikimemError, match=r"b\.jsonl, line 1"):
        memory.ingest(tmp_path / "in")
    assert (snapshot(root), memory.status().pending) == (before, ())


def test_the_readme_shows_a_real_page_and_answer(memory, root):
    readme = (ROOT / "README.md").read_text()
    page, console = (readme.split(f"```{kind}\n")[1].split("```")[0] for kind in ("markdown", "console"))
    asked, quoted, cited = console.splitlines()
    memory.ingest(ROOT / "examples/platform.jsonl", team="platform")
    answer = memory.ask(asked.split('"')[1])
    assert (answer.text, f"[1] {answer.citations[0].path}:{answer.citations[0].first_line}") == (quoted, cited)
    assert (root / answer.citations[0].path).read_text().endswith(page)


def test_a_question_that_was_answered_takes_no_second_answer_from_a_longer_export(memory, tmp_path):
    said = ["Colm: how long do we keep database backups?", "Ruta: 35 days"]
    memory.ingest(chat_file(tmp_path, *said))
    assert memory.ingest(chat_file(tmp_path, *said, "Bo: 10 minutes")).added == 0
    assert len(memory.facts()) == 1
