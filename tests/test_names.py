import re
import unicodedata

import pytest
from support import texts, write

from wikimem import WikimemError
from wikimem.wiki.names import safe_name

AWKWARD = [
    "장애 보고",
    "채용 계획",
    "🚀",
    "???",
    "!!!",
    "C",
    "C++",
    "C#",
    "CON",
    "index",
    "../x",
    ".git",
    "-rf",
    "가" * 100,
]


def test_awkward_topics_get_one_visible_legal_file_each(memory, root):
    paths = [memory.remember(f"Item {n} is blue.", "../팀", topic).path for n, topic in enumerate(AWKWARD)]
    assert len({path.lower() for path in paths}) == len(AWKWARD) == len(memory.facts(team="../팀"))
    for path in paths:
        team, name = path.split("/")
        assert (root / path).is_file()
        assert not re.search(r'^[.-]|[<>:"\\|?*#]|^(con|index)\.', name)
        assert not team.startswith(".")
        assert len(unicodedata.normalize("NFD", name).encode()) <= 255


@pytest.mark.parametrize(("name", "file"), [("office", "office"), ("On  Call", "on-call"), ("장애 보고", "장애-보고")])
def test_ordinary_names_stay_readable(name, file):
    assert safe_name(name) == file


def test_an_existing_page_is_found_in_any_case_or_unicode_form(memory, root):
    decomposed = unicodedata.normalize("NFD", "Ops Team/회의록.md")
    write(root, decomposed, unicodedata.normalize("NFD", "# 회의록\n\n장소는 별관입니다.\n"))
    assert memory.remember("회의는 10시입니다.", "ops team", "회의록").path == decomposed
    assert len(list(root.rglob("*.md"))) == 1
    assert texts(memory.search("별관", limit=1, teams=["OPS TEAM"])) == ["장소는 별관입니다."]


def test_a_blank_name_is_refused(memory):
    with pytest.raises(WikimemError, match="needs a name"):
        memory.remember("Tea is at four.", team=" ")
