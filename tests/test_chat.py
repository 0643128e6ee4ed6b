import shutil

import pytest
from chat_server import Reply
from support import git, snapshot, texts, write

from wikimem import WikimemError, WikiMemory
from wikimem.agent.chat.intent import fact_to_remember

TOLD = "Our invoices are always paid within 30 days."


def test_an_answer_quotes_and_cites_and_declines_in_the_askers_language(memory, root):
    write(root, "a.md", "# Money\n\nLunch is at noon.\n\nRefunds over $500 need a lead's approval.\n")
    answer = memory.ask("who approves refunds?")
    assert (answer.text, answer.found) == ("“Refunds over $500 need a lead's approval.” [1]", True)
    assert [(hit.path, hit.first_line) for hit in answer.citations] == [("a.md", 5)]
    declined = memory.ask("화성의 위성은 몇 개인가요?")
    assert (declined.text, declined.found, declined.citations) == ("위키에 없는 내용입니다.", False, [])


@pytest.mark.parametrize("said", ["hello", "Thanks!", "안녕하세요"])
def test_a_pleasantry_gets_no_quotation(memory, said):
    memory.remember("Say hello and thanks to the couriers. 안녕하세요 하고 인사합니다.")
    assert memory.chat().say(said).citations == []


def test_a_navigation_link_is_not_the_answer(memory, root):
    write(root, "a.md", "[Get reimbursed](b.md)\n\nTo get reimbursed, file a voucher.\n")
    assert texts(memory.ask("How do I get reimbursed?").citations) == ["To get reimbursed, file a voucher."]


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("Remember that deploys are on Thursday.", "deploys are on Thursday."),
        ("please remember: tea is at 4", "tea is at 4"),
        ("Can you remember that tea is at 4?", "tea is at 4"),
        ("Tea is at 4. Remember that!", "Tea is at 4."),
        ("배포는 목요일이라고 기억해 줘", "배포는 목요일"),
        ("금요일엔 배포 안 한다는 거 기억해줘.", "금요일엔 배포 안 한다"),
        ("기억해 줘: 회의는 10시", "회의는 10시"),
        ("회의는 10시야. 꼭 기억해 주세요", "회의는 10시야."),
        ("remember that", ""),
        ("그거 기억해 줘", ""),
        ("Remember when we moved deploys", None),
        ("remember that outage?", None),
        ("Do you remember the refund limit?", None),
        ("환불 한도 기억해?", None),
    ],
)
def test_requests_to_remember(said, fact):
    assert fact_to_remember(said) == fact


def test_remember_that_saves_to_the_wiki_at_once_and_only_once(memory):
    with memory.chat(team="ops", learn=True) as chat:
        chat.say("Remember that deploys go out on Tuesdays.")
        answer = chat.say("Remember that deploys now go out on Thursdays.")
        assert "It replaces: “deploys go out on Tuesdays.”" in answer.text
        assert texts(answer.citations) == texts(memory.facts(team="ops")) == ["deploys now go out on Thursdays."]
        chat.say("정산은 매주 화요일에 나갑니다.")
        assert "저장했습니다" in chat.say("기억해 줘").text
    assert [len(fact.sources) for fact in memory.facts(outdated=True)] == [1, 1, 1]
    assert memory.facts(personal=True) == []


def test_the_rest_goes_to_personal_memory_and_is_found_there(memory, root):
    before = snapshot(root)
    with memory.chat(team="ops") as chat:
        for said in ("hi there!", "I'm allergic to shellfish.", "what's for lunch?"):
            chat.say(said)
    assert snapshot(root) == before
    assert [fact.sources[0].quote for fact in memory.facts(personal=True)] == ["I'm allergic to shellfish."]
    assert memory.ask("What am I allergic to?").citations[0].personal


@pytest.mark.parametrize(("setting", "flag", "shared"), [(False, True, True), (True, None, True), (True, False, False)])
def test_learn_sends_it_to_the_wiki(root, setting, flag, shared):
    with WikiMemory.init(root, learn=setting) as memory:
        with memory.chat(learn=flag) as chat:
            chat.say(TOLD)
        assert (texts(memory.facts(personal=not shared)), memory.facts(personal=shared)) == ([TOLD], [])


def test_learning_later_does_not_publish_what_was_said_in_private(memory):
    memory.chat("t").say("I'm allergic to shellfish.")  # and never closed
    with memory.chat("t", learn=True) as chat:
        chat.say(TOLD)
    assert texts(memory.facts()) == [TOLD]
    assert len(memory.facts(personal=True)) == 1


def test_turns_are_distilled_as_they_roll_and_answers_never_are(memory):
    memory.remember("Refunds over $500 need a lead's approval.")
    chat = memory.chat(learn=True, budget=600)
    chat.say(TOLD)
    for _ in range(20):
        chat.say("who approves refunds?")
    assert TOLD in texts(memory.facts())
    assert chat.close().added == 1
    assert [len(fact.sources) for fact in memory.facts()] == [1, 1]


def test_ask_never_writes_a_team_page(root):
    with WikiMemory.init(root, learn=True) as memory:
        memory.chat("t").say("Our laptops are replaced every four years.")  # left waiting for the wiki
        before = snapshot(root)
        memory.ask("Remember that tea is at four.")
        for _ in range(20):
            memory.ask(TOLD, thread="t", budget=400)
        assert snapshot(root) == before


def test_a_thread_and_its_summary_survive_a_restart_and_a_clean(root):
    with WikiMemory.init(root) as memory:
        chat = memory.chat("trip", learn=True, budget=900)
        chat.say("우리 여행은 2박 3일이에요.")
        chat.say("숙소 예산은 20만원이에요.")
        chat.say("숙소 예산은 30만원으로 변경할게요.")
        for n in range(12):
            chat.say(f"{n}번 질문인데 오늘 날씨는 어때요?")
    git(root, "clean", "-xdff")
    for page in root.glob("*.md"):
        page.unlink()  # so that only the thread can know
    with WikiMemory(root) as memory:
        answer = memory.ask("숙소 예산은 얼마예요?", thread="trip", budget=900)
        assert ("30만원" in answer.text, "20만원" in answer.text, answer.tokens["summary"] > 0) == (True, False, True)
        assert "2박 3일" in memory.ask("여행은 몇 박이에요?", thread="trip", budget=900).text
        assert not memory.ask("숙소 예산은 얼마예요?", thread="other").found


def test_a_follow_up_is_searched_with_the_question_before(memory, root):
    write(root, "a.md", "Search is owned by Bo.\n\nBilling runs on Postgres.\n\nBilling is owned by Ana.\n")
    memory.ask("What does billing run on?", thread="t")
    assert memory.ask("who owns it?", thread="t").citations[0].text == "Billing is owned by Ana."


def test_users_see_only_their_own_memory_and_threads(memory, root):
    users = ["u1", "u10", "u_0", "U1", "../u1", "owner", None]
    for n, user in enumerate(users):
        with WikiMemory(root, user) as theirs:
            theirs.remember(f"My locker is number {n}.", personal=True)
            theirs.ask(f"My desk is number {n}.", thread="t")
    for n, user in enumerate(users):
        with WikiMemory(root, user) as theirs:
            assert texts(theirs.search("locker")) == texts(theirs.facts(personal=True)) == [f"My locker is number {n}."]
            assert f"desk is number {n}" in theirs.ask("Which number is my desk?", thread="t").text
    with pytest.raises(WikimemError, match="id is empty"):
        WikiMemory(root, "")


def test_a_failed_write_back_never_fails_an_answer_and_is_tried_again(with_model, server, caplog):
    server.distil = Reply("Oops", status=500)
    with with_model.chat(learn=True, budget=1200) as chat:
        assert {chat.say(f"{TOLD} Item {n}.").text for n in range(15)} == {"Fine."}
    assert "not in memory yet" in caplog.text
    assert with_model.status().pending
    server.requests.clear()
    server.distil = {"edits": []}
    with_model.chat().close()
    assert all(f"Item {n}." in "".join(server.sent("distil")) for n in range(15))
    assert with_model.status().pending == ()


def test_a_request_to_remember_that_cannot_be_met_stays_pending(memory, root):
    git(root, "checkout", "--detach")
    assert "not saved yet" in memory.chat().say("Remember that tea is at 4").text
    git(root, "switch", "main")
    shutil.rmtree(root / ".wikimem")
    memory.resume()
    assert texts(memory.facts()) == ["tea is at 4"]


def test_what_was_said_outlives_an_answer_that_failed(with_model, server):
    server.answer = Reply("Oops", status=500)
    with with_model.chat() as chat, pytest.raises(WikimemError):
        chat.say(TOLD)
    assert TOLD in server.sent("distil")[0]
