"""The commands and programs in the README and the docs run as they are written, and their links lead somewhere."""

import re
import shlex
import shutil
import tomllib

import pytest
from support import ROOT

from wikimem import WikiMemory
from wikimem.wiki.addresses import anchor_of
from wikimem.wiki.settings import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# They run until they are stopped, and have tests of their own. Here only their options are checked.
LONG_RUNNING = {"serve", "slack", "mcp", "watch"}
# What .ci/run itself does, or what needs a service: the web server's examples run in its own tests.
ELSEWHERE = {"make", "source", "pip", "export", "curl"}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def pages_with(language, *apart):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language) and page.name not in apart], ids=lambda p: p.name
    )


@pytest.fixture
def clone(root, run, monkeypatch):
    """The working folder is a wiki and has the examples, as does `team-wiki` in it."""
    shutil.copytree(ROOT / "examples", root / "examples")
    run("init")
    run("init", "team-wiki")
    run("-C", "team-wiki", "ingest", "examples/platform.jsonl", "--team", "platform")
    return root


def placeholders(root):
    with WikiMemory(root) as memory:
        return {"3fa9c1": each.id for each in memory.proposals()} | {
            "k3f9q2": each.facts[0].id for each in memory.proposals()
        }


@pages_with("sh")
def test_the_commands_run(page, clone, run, tmp_path, monkeypatch):
    for line in "".join(blocks(page, "sh")).splitlines():
        real = placeholders(clone)
        program, *words = (real.get(w, w.replace("~", str(tmp_path))) for w in shlex.split(line, comments=True))
        if program == "cd":
            monkeypatch.chdir(words[0])
        elif program == "wikimem":
            run(*words, *["--help"] * bool(LONG_RUNNING.intersection(words)), stdin="Who owns on-call?\n")
        else:
            assert program in ELSEWHERE


@pages_with("python", "memories.md", "python.md", "web.md")  # each is run beside the tests of its subject
def test_the_programs_run(page, clone, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    for code in blocks(page, "python"):
        exec(code, {})


@pages_with("toml")
def test_the_settings_are_valid(page):
    for text in blocks(page, "toml"):
        Settings.model_validate(tomllib.loads(text))


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            text = target.read_text(encoding="utf-8") if anchor and target.is_file() else ""
            anchors = {"", *(anchor_of(heading.replace("`", "")) for heading in re.findall("(?m)^#+ (.*)", text))}
            broken += [f"{page.name}: {path}#{anchor}"] * (not target.exists() or anchor not in anchors)
    assert broken == []
