"""Learning from threads that have gone quiet."""

from chat_server import Reply
from reviews import commit_edit
from slack_office import DEPLOYS, TEAMS, Office, labels, office_fixture, shown, slack_fixture  # noqa: F401

from wikimem.agent.distil import distiller

BACKUPS = "Staging backups are kept for 35 days."


def test_a_thread_is_learnt_once_it_is_quiet_and_only_where_the_channel_opted_in(office):
    first = office.write("CPLATFORM", "UTUNDE", DEPLOYS)
    office.write("CGENERAL", "UTUNDE", "Laptops are replaced every four years.")
    assert office.work(minutes=20) == []
    office.write("CPLATFORM", "UMINA", BACKUPS, first)
    office.write("CPLATFORM", "UODILE", "thanks!", first)
    assert office.work(minutes=20) == [] and b"Laptops" not in office.backlog.path.read_bytes()
    office.start()
    [card] = office.work(minutes=11)
    assert office.facts() == [DEPLOYS, BACKUPS] and card["thread_ts"] == first["ts"]
    assert DEPLOYS in shown(card) and BACKUPS in shown(card)

    office.press(card, "Undo all 2", "UMINA")
    office.slack.users["UTUNDE"]["profile"]["display_name"] = "Tunde (away)"
    office.start()
    office.deliver(first)
    office.write("CPLATFORM", "UODILE", "lol", first)
    assert office.work(minutes=31) == [] and office.facts() == []


def test_an_undo_that_stops_halfway_can_go_on(office, monkeypatch):
    monkeypatch.setattr(distiller, "_MESSAGES_A_COMMIT", 1)
    office.write("CPLATFORM", "UMINA", BACKUPS, office.write("CPLATFORM", "UTUNDE", DEPLOYS))
    [card] = office.work(minutes=31)
    first = next(fact for fact in office.memory.facts() if fact.text == DEPLOYS)
    mention = f"See [fact {first.id}].\n\n- "
    commit_edit(office.root, lambda text: text.replace("- ", mention, 1), first.path)
    office.press(card, "Undo all 2", "UMINA")
    assert "Cannot undo" in office.whisper() and office.facts() == [DEPLOYS]
    commit_edit(office.root, lambda text: text.replace(mention, "- "), first.path)
    office.press(card, "Undo the rest", "UMINA")
    assert office.facts() == [] and labels(card) == []


def test_a_late_reply_is_read_with_the_question_that_started_its_thread(office):
    question = office.write("CPLATFORM", "UMINA", "how far back can I search the app logs?")
    assert office.work(minutes=31) == []
    office.write("CPLATFORM", "UTUNDE", "30 days", question)
    assert "app logs? — 30 days" in shown(*office.work(minutes=31))


def test_an_answer_outside_a_thread_is_read_with_the_question_above_it(office):
    office.write("CPLATFORM", "UMINA", "how far back can I search the app logs?")
    office.work(minutes=2)
    answer = office.write("CPLATFORM", "UTUNDE", "30 days")
    assert office.work(minutes=29) == []
    [card] = office.work(minutes=2)
    [fact] = office.facts()
    assert "logs" in fact and "30 days" in fact and card["thread_ts"] == answer["ts"]
    office.write("CPLATFORM", "UTUNDE", "fixed, one runner was stuck")
    assert office.work(minutes=31) == []


def test_so_is_one_that_arrives_before_its_question(office):
    question = office.slack.message("CPLATFORM", "UMINA", "how far back can I search the app logs?")
    office.write("CPLATFORM", "UTUNDE", "30 days")
    office.deliver(question)
    assert "30 days" in shown(*office.work(minutes=31))


def test_edits_and_deletions_count_in_whatever_order_they_arrive(office):
    edited = office.write("CPLATFORM", "UTUNDE", "Production deploys go out on Tuesdays.")
    office.work(minutes=20)
    office.edit(edited, DEPLOYS)
    office.deliver(edited)
    office.delete(office.write("CPLATFORM", "UMINA", "Laptops are replaced every four years."))
    late = office.slack.message("CPLATFORM", "UMINA", "Invoices are due within 45 days.")
    office.delete(late)
    office.deliver(late)
    parent = office.write("CPLATFORM", "UMINA", "The office closes at 8 pm on weekdays.")
    office.write("CPLATFORM", "UODILE", BACKUPS, parent)
    office.change(parent, subtype="tombstone", user="USLACKBOT", text="This message was deleted.")
    assert office.work(minutes=20) == []
    office.change(edited, text=DEPLOYS, attachments=[{"title": "A link's preview is no edit"}])
    office.work(minutes=11)
    assert office.facts() == [DEPLOYS, BACKUPS]


def test_a_channel_that_opts_out_meanwhile_is_not_learnt_from(office):
    office.write("CPLATFORM", "UTUNDE", DEPLOYS)
    office.configure(TEAMS.replace("learn_from", "channels"))
    assert office.work(minutes=31) == [] and office.facts() == []
    assert b"Thursdays" not in office.backlog.path.read_bytes()


def test_where_a_guest_reads_only_members_are_learnt_from_and_nothing_is_posted(office):
    office.slack.channels["CPLATFORM"]["members"].append("UGUEST")
    office.write("CPLATFORM", "UGUEST", BACKUPS, office.write("CPLATFORM", "UTUNDE", DEPLOYS))
    assert office.work(minutes=31) == [] and office.facts() == [DEPLOYS]


def test_a_thread_outlasts_a_model_that_is_down(slack, with_model, root, server, caplog):
    office = Office(slack, with_model, root)
    office.write("CPLATFORM", "UTUNDE", DEPLOYS)
    server.distil = Reply("Quota exhausted", status=400)
    assert office.work(minutes=31) == [] and "tried again" in caplog.text
    server.distil, server.requests[:] = {"edits": []}, []
    office.work(minutes=60 * 24 * 40)
    assert DEPLOYS in server.sent("distil")[0] and not with_model.status().pending


def test_messages_are_not_kept_for_long(office):
    office.write("CPLATFORM", "UTUNDE", "lunch at the noodle place, anyone?")
    office.work(minutes=31)
    assert b"noodle" in office.backlog.path.read_bytes()
    office.work(minutes=60 * 24 * 8)
    assert b"noodle" not in office.backlog.path.read_bytes()
