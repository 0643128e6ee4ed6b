"""Entity cards. Every person here is invented."""

import pytest
import yaml
from support import git, texts, write

from wikimem import WikimemError, WikiMemory
from wikimem.agent.chat.standing import cards_for, without_namesakes
from wikimem.indexer.query import EVERYWHERE, Scope


def loaded(memory, question, scope=EVERYWHERE):
    return {(hit.headings[0], hit.text) for hit in cards_for(memory._reader, question, scope)}


def facts_of(memory, name):
    return {card.name: set(texts(card.facts)) for card in memory.cards(name)}


def test_a_card_gathers_its_facts_from_every_topic_by_any_alias(memory, root):
    said = [
        "Ruta owns the on-call rotation.",
        "루타님이 보안 교육을 진행합니다.",
        "Rutabaga soup is served on Fridays.",
    ]
    for topic, text in zip(("on-call", "보안", "lunch"), said, strict=True):
        memory.remember(text, "platform", topic)
    assert memory.save_card("Ruta Kalnins", "platform", aliases=["Ruta", "루타"]).pages == ("platform/ruta-kalnins.md",)
    assert facts_of(memory, "ruta") == {"Ruta Kalnins": set(said[:2])}
    assert loaded(memory, "루타는 뭐 하는 사람이었지?") == {("Ruta Kalnins (platform)", text) for text in said[:2]}
    assert loaded(memory, "What is for lunch?") == loaded(memory, "Who is Ruta?", Scope(["sales"])) == set()
    memory.remember("Ruta approves new vendors.", "platform", "vendors")
    page = (root / "platform/ruta-kalnins.md").read_text()
    assert yaml.safe_load(page.split("---")[1]).items() >= {"card": "person", "aliases": ["Ruta", "루타"]}.items()
    assert [name in page for name in ("on-call.md", "보안.md", "vendors.md", "lunch.md")] == [True, True, True, False]
    assert git(root, "status", "--porcelain") == ""


def test_a_card_follows_corrections_and_forgetting(memory):
    old = memory.remember("Ruta owns the on-call rotation.", "platform")
    gone = memory.remember("Ruta sits in room 4.", "platform")
    memory.save_card("Ruta", "platform")
    memory.remember("Emeka owns the on-call rotation.", replaces=old.id)
    memory.forget(gone.id)
    assert facts_of(memory, "Ruta") == {"Ruta": set()}


def test_namesakes_stay_apart(memory):
    kim, park, either = "김지훈님은 정산을 담당합니다.", "박지훈님이 로고를 만듭니다.", "지훈님은 금요일에 재택합니다."
    for text in (kim, park, either):
        memory.remember(text, "결제")
    memory.remember("지훈님이 채용 면접을 봅니다.", "인사")
    cards = {(card.team, card.name): (texts(card.facts), texts(card.unsure)) for card in memory.cards("지훈")}
    assert cards == {
        ("결제", "김지훈"): ([kim], [either]),
        ("결제", "박지훈"): ([park], [either]),
        ("인사", "지훈"): (["지훈님이 채용 면접을 봅니다."], []),
    }
    assert loaded(memory, "김지훈 씨는 무슨 일을 해요?") == {("김지훈 (결제)", kim)}


def test_a_qualifier_or_a_page_tells_namesakes_apart(memory):
    for name in ("Alex (design)", "Alex (legal)"):
        memory.save_card(name, "ops")
    memory.remember("Alex from legal signs the contracts.", "ops")
    memory.remember("Alex works Monday to Wednesday.", "ops", topic="Alex (design)")
    memory.remember("Alex Park runs the design library.", "ops")
    assert facts_of(memory, "Alex") == {
        "Alex (design)": {"Alex works Monday to Wednesday."},
        "Alex (legal)": {"Alex from legal signs the contracts."},
    }
    assert {label for label, _ in loaded(memory, "What does alex in legal do?")} == {"Alex (legal) (ops)"}


def test_people_projects_and_systems_are_noticed_without_a_page(root):
    with WikiMemory.init(root, user="Will Ito") as memory:
        for text in (
            "Project Atlas ships in June.",
            "The billing service restarts nightly.",
            "Will is on call for the billing service.",
            "The new service will be named later.",
        ):
            memory.remember(text, "ops")
        cards = {card.name: (card.kind, card.path, len(card.facts)) for card in memory.cards()}
    assert cards == {
        "Atlas": ("project", None, 1),
        "billing service": ("system", None, 2),
        "Will Ito": ("person", None, 1),
    }


def test_a_vaults_own_person_note_is_a_card_and_keeps_its_other_lines(memory, root):
    note = "---\r\ntype: person\r\naliases:\r\n  - Bee\r\n# hers\r\nborn: 1990\r\n---\r\nShe runs the bakery.\r\n"
    page = write(root, "People/Beatrix.md", note)
    assert loaded(memory, "Who is Bee?") == {("Beatrix (people)", "She runs the bakery.")}
    memory.save_card("Beatrix", "People", aliases="Trixie")
    assert page.read_bytes().decode() == note.replace("  - Bee", "- Bee\r\n- Trixie")
    assert "already" in memory.save_card("Beatrix", "People", aliases="Trixie").summary


def test_a_card_shows_nothing_of_a_restricted_team(memory, root):
    write(root, "wikimem.toml", "[teams.hr]\nrestricted = true\n")
    memory.remember("Ruta is on notice.", "hr", "exits")
    memory.remember("Project Sunset closes the Riga office.", "hr")
    memory.remember("Ruta owns the pager.", "platform")
    memory.save_card("Ruta")
    ana = memory.as_user("ana")
    assert len(memory.cards("Ruta")[0].facts) == 2
    assert [word in repr([ana.cards(), ana.page("ruta.md")]) for word in ("notice", "exits", "Sunset")] == [False] * 3
    assert loaded(ana, "Is Ruta part of Sunset?") == {("Ruta", "Ruta owns the pager.")}


def test_a_card_waits_for_review_and_can_be_undone(root):
    with WikiMemory.init(root) as memory:
        memory.save_card("Atlas", kind="project")
        memory.undo()
        assert memory.cards() == []
        with pytest.raises(WikimemError, match="person, project or system"):
            memory.save_card("Atlas", kind="planet")
    with WikiMemory.init(root, review="branch") as memory:
        proposal = memory.save_card("Atlas", "ops", kind="project").proposal
        assert memory.cards() == []
        memory.approve(proposal)
        assert [(card.kind, card.path) for card in memory.cards()] == [("project", "ops/atlas.md")]


def test_a_question_about_one_namesake_is_not_answered_from_the_other(memory):
    for text in ("김지훈님이 결제 서버 배포를 담당합니다.", "박지훈님은 디자이너입니다."):
        memory.remember(text, "결제")
    assert "김지훈" not in memory.ask("박지훈님은 뭐 담당해?").text + memory.recall("박지훈님은 뭐 담당해?").text
    assert "김지훈" in memory.ask("결제 서버 배포는 누가 담당해?").text


def test_a_closed_teams_namesake_does_not_change_an_outsiders_answer(memory, root):
    write(root, "wikimem.toml", "[teams.hr]\nrestricted = true\n")
    memory.remember("Alex signs the legal contracts.", "ops")
    memory.save_card("Alex", "ops")
    memory.save_card("Alex (legal)", "hr")
    hits = memory.search("contracts")
    question = "Does Alex sign legal contracts?"
    assert texts(without_namesakes(memory.as_user("ana")._reader, question, hits)) == [
        "Alex signs the legal contracts."
    ]
