"""A user's profile and episodes."""

from support import texts

from wikimem import WikiMemory
from wikimem.agent.chat.standing import profile_of


def tell(memory, *lines):
    with memory.chat("t") as chat:
        for line in lines:
            chat.say(line)
    return {fact.text: fact.path for fact in memory.facts(personal=True)}


def test_what_a_person_tells_goes_to_their_profile_or_their_episodes(memory):
    kept = tell(
        memory,
        "I'm lactose intolerant. I lost my wallet in Kyoto last autumn.",
        "저는 초등학교 교사예요.",
        "I typed it wrong.",
    )
    assert kept == {
        "I'm lactose intolerant.": "profile.md",
        "저는 초등학교 교사예요.": "profile.md",
        "I lost my wallet in Kyoto last autumn.": "episodes.md",
    }
    assert texts(profile_of(memory._reader)) == ["저는 초등학교 교사예요.", "I'm lactose intolerant."]
    assert [(hit.path, hit.personal) for hit in memory.search("What happened in Kyoto?", 1)] == [("episodes.md", True)]
    assert memory.facts() == profile_of(memory.as_user("other")._reader) == []


def test_a_profile_is_corrected_but_an_episode_is_not(memory):
    for text in ("I ran 5 km in the park.", "I ran 7 km in the park."):
        memory.remember(text, personal=True, topic="episodes")
    for text in ("My working day starts at 9.", "My working day now starts at 10."):
        memory.remember(text, personal=True, topic="profile")
    assert set(texts(memory.facts(personal=True))) == {
        "I ran 5 km in the park.",
        "I ran 7 km in the park.",
        "My working day now starts at 10.",
    }


def test_lines_typed_on_the_profile_are_loaded_first_and_never_in_a_channel(memory, tmp_path):
    page = tmp_path / "home/owner" / memory.remember("I don't eat pork.", personal=True).path
    page.write_text(page.read_text() + "\nAnswer me in Korean.\n")
    assert texts(profile_of(memory._reader)) == ["Answer me in Korean.", "I don't eat pork."]
    assert profile_of(memory.as_user(None, channel="C1")._reader) == []


def test_people_who_are_introduced_get_cards_in_personal_memory(memory):
    tell(memory, "하람과 소윤은 같은 회사에서 일하는 동료입니다. 하람은 개발자이고 소윤은 디자이너입니다.")
    cards = {card.name: (card.personal, len(card.facts)) for card in memory.cards()}
    assert cards == {"하람": (True, 2), "소윤": (True, 2)}


def test_a_person_has_one_home_but_may_speak_two_languages(memory):
    said = ["I live in Seoul.", "I speak French.", "I moved to Busan.", "I speak Korean."]
    for text in said:
        memory.remember(text, personal=True)
    assert set(texts(memory.facts(personal=True))) == set(said[1:])


def test_the_manuals_examples_reach_the_profile_and_are_corrected(memory):
    tell(memory, "I'm vegetarian.", "답변은 짧게 해 주세요.")
    kept = tell(memory, "I'm no longer vegetarian.")
    assert kept == dict.fromkeys(["I'm no longer vegetarian.", "답변은 짧게 해 주세요."], "profile.md")


def test_a_personal_chat_puts_nothing_in_the_wiki(root):
    with WikiMemory.init(root, learn=True) as memory:
        with memory.chat(personal=True) as chat:
            chat.say("Remember that I take iron tablets.")
            chat.say("Laptops are replaced every four years.")
        assert (memory.facts(), len(memory.facts(personal=True))) == ([], 2)
