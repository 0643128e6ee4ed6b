"""The files that a forge reads: CODEOWNERS, and a workflow that checks pull requests."""

import json
import re
from collections.abc import Callable
from functools import partial

from ..errors import WikimemError, explaining_os_errors
from ..files import read_if_there
from ..repository import Rewrite
from ..store import Wiki
from ..writing.committing import commit_rewrites
from . import hosting
from .remote import Remote
from .shelf import Shelf

_BEGIN = "# wikimem: from `owners` in {}wikimem.toml. `wikimem init --codeowners` rewrites these lines."
_END = "# wikimem: end"
# In the order that each forge looks. It reads only the first that it finds.
_PLACES = {
    hosting.GITHUB: (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    hosting.GITEA: ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS"),
}
_WORKFLOW = """\
name: wikimem

on:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # stale pages are told by their history
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install wikimem
        run: pip install "${WIKIMEM_PACKAGE:?Set this repository variable to where pip finds wikimem, such as git+URL}"
        env:
          WIKIMEM_PACKAGE: ${{ vars.WIKIMEM_PACKAGE }}
      - run: wikimem check
        working-directory: FOLDER
"""


def write_forge_files(wiki: Wiki, *, codeowners: bool, workflow: bool) -> None:
    shelf = Shelf(wiki)
    top, prefix = shelf.trees.top, shelf.trees.prefix
    address = Remote(shelf).address if shelf.remote else None
    kind = hosting.GITEA if hosting.kind_of(address and hosting.site_of(address)) == hosting.GITEA else hosting.GITHUB
    rewrites: dict[str, Rewrite] = {}
    with explaining_os_errors(f"read {top.root}"):
        if codeowners:
            path = next((place for place in _PLACES[kind] if (top.root / place).is_file()), _PLACES[kind][0])
            rules = _rules(wiki, _as_regexp if kind == hosting.GITEA else _as_glob)
            rewrites[path] = partial(_with_rules, _BEGIN.format(prefix), rules)
        if workflow:
            name = f"wikimem-{wiki.local_dir.name}" if prefix else "wikimem"
            # Gitea reads GitHub's folder only while it has none of its own.
            homes = (".forgejo", ".gitea") if kind == hosting.GITEA else ()
            home = next((home for home in homes if (top.root / home / "workflows").is_dir()), ".github")
            text = _WORKFLOW.replace("FOLDER", json.dumps(prefix.rstrip("/") or ".", ensure_ascii=False)).encode()
            if read_if_there(top.root / (path := f"{home}/workflows/{name}.yml")) is None:
                rewrites[path] = lambda _: text
    if rewrites:
        with wiki.locked():
            commit_rewrites(top, rewrites, f"Write {' and '.join(rewrites)}\n")


def _rules(wiki: Wiki, spell: Callable[[str], str]) -> list[str]:
    teams = {name: team.owners for name, team in wiki.settings.teams.items() if team.owners}
    if not teams:
        raise WikimemError(
            'No team has owners. Add some to wikimem.toml, as in [teams.payments] and then owners = ["@org/payments"], '
            "and run `wikimem init --codeowners` again."
        )
    prefix = wiki.repository.prefix
    return [" ".join([spell(prefix + wiki.team_folder(name)), *owners]) for name, owners in teams.items()]


def _as_glob(folder: str) -> str:
    """GitHub has no escape for "#" or "[", but any one character matches "?"."""
    return "/" + re.sub(r"[#\[\]*\\]", "?", folder).replace(" ", "\\ ")


def _as_regexp(folder: str) -> str:
    """Gitea takes one layer of backslashes off before it reads the expression."""
    return re.sub(r"[#\\ ]", r"\\\g<0>", re.sub(r"[.+*?()|\[\]{}^$\\]", r"\\\g<0>", folder)) + ".*"


def _with_rules(begin: str, rules: list[str], data: bytes | None) -> bytes:
    """The file's other rules stay. New ones go last, where they win."""
    block = "\n".join([begin, *rules, _END]).encode()
    ours = re.compile(re.escape(begin.encode()) + rb".*?" + re.escape(_END.encode()), re.DOTALL)
    if data and ours.search(data):
        return ours.sub(lambda _: block, data, count=1)
    return (data.rstrip() + b"\n\n" if data else b"") + block + b"\n"
