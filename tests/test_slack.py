"""Asking and teaching the assistant, and who may see what."""

import pytest
from slack_office import DEPLOYS, SALARIES, TEAMS, Office, labels, office_fixture, shown, slack_fixture  # noqa: F401
from slack_server import channel, person
from support import git, texts

WHEN_DEPLOYS, WHEN_SALARIES = "when do production deploys go out?", "when are salaries reviewed?"


def test_a_fact_is_saved_with_its_permalink_cited_and_undone(office):
    said = office.write("CPLATFORM", "UMINA", f"hey <@UBOT> remember that {DEPLOYS}")
    [card] = office.work()
    [fact] = office.memory.facts()
    link = f"https://acme.example/archives/CPLATFORM/p{said['ts'].replace('.', '')}"
    assert (fact.text, fact.path.partition("/")[0]) == (DEPLOYS, "platform")
    assert [(each.message, each.speaker, each.origin) for each in fact.sources] == [(link, "Mina", "#platform")]
    assert card["thread_ts"] == said["ts"] and DEPLOYS in shown(card) and f"<{link}|Mina, #platform" in shown(card)

    answer = office.ask("CGENERAL", "UTUNDE", WHEN_DEPLOYS)
    assert DEPLOYS in answer and f"[1] `{fact.path}:" in answer and f"<{link}|" in answer

    office.memory.remember("Laptops are replaced every four years.", "it")
    stale = dict(card)
    office.press(card, "Undo", "UTUNDE")
    assert office.facts() == ["Laptops are replaced every four years."]
    assert labels(card) == [] and "Undone by Tunde." in shown(card)
    assert git(office.root, "log", "-1", "--format=%an").strip() == "UTUNDE"
    office.press(stale, "Undo", "UMINA")
    assert "undone already" in office.whisper() and len(office.facts()) == 1


def test_korean_gets_korean_and_a_correction_shows_what_it_replaced(office):
    office.tell("CGENERAL", "UMINA", "스탠드업은 매일 10시라고 기억해 줘")
    [card] = office.tell("CGENERAL", "UMINA", "기억해 줘: 스탠드업은 매일 11시로 변경")
    assert "이제 지난 내용: “스탠드업은 매일 10시”" in shown(card)
    assert "11시" in office.ask("CGENERAL", "UTUNDE", "스탠드업은 몇 시야?")
    office.press(card, "되돌리기", "UMINA")
    assert office.facts() == ["스탠드업은 매일 10시"] and "Mina 님이 되돌렸습니다." in shown(card)


def test_markup_is_saved_as_text_and_a_secret_is_not_saved(office):
    [card] = office.tell("CGENERAL", "UMINA", "remember that <@UTUNDE> owns R&amp;D in <#CPLATFORM|> and <#CSECRET>")
    assert office.facts() == ["@Tunde owns R&D in #platform and #CSECRET"]
    [card] = office.tell("CGENERAL", "UMINA", "remember that the staging password is hunter2-Xk93!a")
    assert "hunter2" not in shown(card) + str(office.facts()) and "left out" in shown(card)
    assert b"hunter2" not in office.backlog.path.read_bytes()


@pytest.mark.parametrize("text", ["", "remember that"])
def test_with_nothing_to_go_on_it_says_how_it_is_used(office, text):
    assert "react to a message with :brain:" in office.ask("CGENERAL", "UMINA", text)


def test_slacks_own_notes_get_no_reply(office):
    office.write("DUMINA", "UMINA", "<@UMINA> pinned a message", subtype="pinned_item")
    assert office.work() == []


def test_each_thread_has_its_own_rolling_summary(slack, with_model, root, server):
    office = Office(slack, with_model, root)
    settings = root / "wikimem.toml"
    settings.write_text(settings.read_text().replace("budget = 3000", "budget = 900"))
    server.summary = {"summary": "They plan the Busan offsite."}
    first = office.write("CGENERAL", "UMINA", "<@UBOT> where is the offsite?")
    for number in range(8):
        office.tell("CGENERAL", "UTUNDE", f"and what about idea {number}, " + "which is long and winding " * 8, first)
    assert {post["thread_ts"] for post in slack.posted} == {first["ts"]}
    assert "They plan the Busan offsite." in server.sent("answer")[-1]
    office.tell("CGENERAL", "UTUNDE", "what else is new?")
    assert "Busan" not in server.sent("answer")[-1]


def test_what_is_told_in_a_direct_message_is_revealed_nowhere_else(office):
    [card] = office.tell("DUMINA", "UMINA", "remember that my locker number is 4471")
    noted, learnt = office.tell("DUMINA", "UMINA", "I am allergic to peanuts and always order the vegetarian lunch.")
    assert "personal memory" in shown(card) and shown(noted) == "Noted." and "peanuts" in shown(learnt)
    assert office.facts() == []
    for question, secret in [("what is my locker number?", "4471"), ("what lunch do I order?", "peanuts")]:
        own = office.ask("DUMINA", "UMINA", question)
        assert secret in own and "[1] personal" in own
        for place, user in [("CGENERAL", "UMINA"), ("CPEOPLE", "UMINA"), ("GGROUP", "UMINA"), ("DUTUNDE", "UTUNDE")]:
            assert office.ask(place, user, question) == "The wiki does not cover this."
    office.press(learnt, "Undo", "UMINA")
    assert texts(office.memory.as_user("UMINA").facts(personal=True)) == ["my locker number is 4471"]


def test_a_channel_is_answered_from_what_all_of_it_may_read(office):
    office.tell("CPEOPLE", "UMINA", f"remember that {SALARIES}")
    assert office.memory.facts()[0].path.startswith("people/")
    assert SALARIES in office.ask("CPEOPLE", "UODILE", WHEN_SALARIES)  # bots and closed accounts do not count
    assert SALARIES in office.ask("DUMINA", "UMINA", WHEN_SALARIES)
    for place, user in [("CGENERAL", "UMINA"), ("CSECRET", "UMINA"), ("DUTUNDE", "UTUNDE")]:
        assert "March" not in office.ask(place, user, WHEN_SALARIES)

    people = office.slack.channels["CPEOPLE"]
    for change in [{"members": [*people["members"], "UTUNDE"]}, {"is_private": False}, {"is_shared": True}]:
        office.slack.channels["CPEOPLE"] = people | change
        assert office.ask("CPEOPLE", "UMINA", WHEN_SALARIES) == "The wiki does not cover this."
    assert "is restricted" in office.ask("CPEOPLE", "UMINA", "remember that bonuses are paid in June.")
    assert office.facts() == [SALARIES]


def test_with_a_page_of_members_missing_nothing_is_answered(office):
    office.memory.remember(SALARIES, "people")
    office.slack.faults["conversations.members"] = [None, "missing_scope"]
    reply = office.ask("CPEOPLE", "UMINA", WHEN_SALARIES)
    assert "missing_scope" in reply and "March" not in reply


@pytest.mark.parametrize("place", ["CSECRET", "GGROUP"])
def test_a_private_conversation_with_no_team_is_published_only_when_the_asker_confirms(office, place):
    [question] = office.tell(place, "UMINA", "remember that the offer closes on 3 May 2027.")
    assert "everybody who can read the wiki" in shown(question) and office.facts() == []
    assert office.press(question, "Save for everybody", "UTUNDE") == []
    assert "Only the person who asked" in office.whisper() and office.facts() == []
    stale = dict(question)
    [card] = office.press(question, "Save for everybody", "UMINA")
    assert [fact.sources[0].origin for fact in office.memory.facts()] == ["Slack"] and labels(card) == ["Undo"]
    assert office.press(stale, "Save for everybody", "UMINA") == [] and "done already" in office.whisper()


def test_guests_get_nothing_unless_they_are_named_or_let_in(office):
    [card] = office.tell("CGENERAL", "UMINA", f"remember that {DEPLOYS}")
    office.slack.channels["CGENERAL"]["members"].append("UGUEST")
    assert office.tell("DUGUEST", "UGUEST", WHEN_DEPLOYS) == [] and "full members" in office.whisper()
    assert office.tell("CGENERAL", "UMINA", WHEN_DEPLOYS) == [] and "direct message" in office.whisper()
    office.press(card, "Undo", "UGUEST")
    assert "full members" in office.whisper() and office.facts() == [DEPLOYS]
    office.configure(TEAMS + '[teams.design]\nmembers = ["UGUEST"]')
    assert DEPLOYS in office.ask("CGENERAL", "UGUEST", WHEN_DEPLOYS)
    office.configure(TEAMS)
    office.start(guests=True)
    assert DEPLOYS in office.ask("CGENERAL", "UGUEST", WHEN_DEPLOYS)


def test_a_guest_is_found_in_a_large_channel_without_a_call_for_each_member(office):
    crowd = {f"U{number}": person(f"U{number}", f"P{number}") for number in range(30)}
    office.slack.users |= crowd
    office.slack.channels["CBIG"] = channel("big", "UMINA", *crowd, "UGUEST")
    assert office.tell("CBIG", "UMINA", WHEN_DEPLOYS) == [] and "Guests" in office.whisper()
    assert "users.info" not in office.slack.calls


def test_another_organisation_is_never_served_and_its_channels_only_by_choice(office):
    office.memory.remember(DEPLOYS, "platform")
    office.start(guests=True)
    assert office.tell("CVENDOR", "UMINA", WHEN_DEPLOYS) == [] and "another organisation" in office.whisper()
    office.start(guests=True, shared_channels=True)
    assert DEPLOYS in office.ask("CVENDOR", "UMINA", WHEN_DEPLOYS)
    for user in ("UOTHER", "UUNKNOWN"):
        assert office.tell("CVENDOR", user, WHEN_DEPLOYS) == [] and "full members" in office.whisper()


def test_a_reaction_saves_a_reply_once_in_its_authors_name(office):
    parent = office.write("CGENERAL", "UMINA", "any news?")
    reply = office.write("CGENERAL", "UTUNDE", DEPLOYS, parent)
    assert office.react(reply, "UMINA", "thumbsup") == []
    [card] = office.react(reply, "UMINA")
    [source] = office.memory.facts()[0].sources
    assert card["thread_ts"] == parent["ts"] and source.speaker == "Tunde"
    assert source.message.endswith(f"?thread_ts={parent['ts']}&cid=CGENERAL")
    assert office.react(reply, "UODILE") == [] and "known already" in office.whisper()
    assert len(office.memory.facts()[0].sources) == 1


def test_a_reaction_keeps_to_the_rules_of_its_conversation(office):
    office.start(reaction="+1")
    [question] = office.react(office.write("CSECRET", "UTUNDE", DEPLOYS), "UMINA", "+1::skin-tone-3")
    assert labels(question) == ["Save for everybody"]
    office.react(office.slack.message("DUMINA", "UMINA", "Parking spot B12"), "UMINA", "+1")
    assert office.facts() == [] and texts(office.memory.as_user("UMINA").facts(personal=True)) == ["Parking spot B12"]


def test_bots_and_its_own_words_are_never_learnt_or_answered(office):
    office.memory.remember(DEPLOYS, "ops")
    [answer] = office.tell("CPLATFORM", "UMINA", WHEN_DEPLOYS)
    office.deliver({**answer, "type": "message", "channel_type": "channel"})
    rule = "Staging backups are kept for 35 days."
    posts = [office.write("CPLATFORM", "UCI", rule, bot_id="BCI"), office.write("CPLATFORM", "UCI", rule), answer]
    office.write("CPLATFORM", "UCI", f"<@UBOT> remember that {rule}", bot_id="BCI")
    office.write("CPLATFORM", "UCI", f"<@UBOT> remember that {rule}")
    assert office.work(minutes=31) == []
    for post in posts:
        assert office.react(post, "UMINA") == [] and "a person wrote" in office.whisper()
    assert office.facts() == [DEPLOYS]
