"""Markdown as a tree that the page builds its elements from. No HTML is ever made, so none can be run."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.footnote import footnote_plugin

from ....wiki import markdown
from ....wiki.addresses import locate, loose_anchor
from ....wiki.browsing import PageInfo, PageText
from ....wiki.inline import plain
from ....wiki.links import FRONT_PAGES, without_suffix
from ....wiki.names import name_key

Node = str | dict[str, Any]  # text, or {"tag", "children", …}

_DEEPEST_INLINE = 20
_WIKILINK = re.compile(r"!?\[\[(?P<target>[^\[\]|\n]+?)(?:\\?\|(?P<shown>[^\[\]\n]*))?\]\](?!\()")
_EXTERNAL = re.compile(r"(?i)https?://|mailto:")
_BARE_URL = re.compile(r"""(https?://[!#-;=?-~]*[A-Za-z0-9/=_#-])""")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)


def _wikilink(state: StateInline, silent: bool) -> bool:
    if state.linkLevel or not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wikilink", "a", 0).meta = found.groupdict()
    state.pos = found.end()
    return True


_PARSER = MarkdownIt("commonmark", {"maxNesting": 60}).enable(["table", "strikethrough"])
_PARSER.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
_PARSER.inline.ruler.before("link", "wikilink", _wikilink)


def render(page: PageText, pages: Callable[[], Sequence[PageInfo]]) -> list[Node]:
    """Each block has its `lines` in the file. Links lead only to `pages`, which are those that the reader may see."""
    return _Renderer(page, pages).children(_tree(_without_front_matter(page.text)))


def render_reply(text: str) -> list[Node]:
    return _Renderer(PageText("", "", text, (), {}), list).children(_tree(text))


def _tree(text: str) -> SyntaxTreeNode:
    tokens = _PARSER.parse(text)
    for token in tokens:  # the parser's own limit does not cover emphasis
        if max(accumulate(child.nesting for child in token.children or ()), default=0) > _DEEPEST_INLINE:
            token.children = [Token("text", "", 0, content=token.content)]
    return SyntaxTreeNode(tokens)


def _without_front_matter(text: str) -> str:
    """Blank lines take its place. Where it ends is for the wiki's own parser to say."""
    if not text.startswith("---"):
        return text
    document = markdown.parse(text)
    before = [line.rstrip() for line in document.lines[: document.blocks[0].first - 1 if document.blocks else None]]
    length = next((at for at, line in enumerate(before[1:], 2) if line in ("---", "...")), len(before))
    return "\n" * length + "".join(document.lines[length:])


class _Renderer:
    def __init__(self, page: PageText, pages: Callable[[], Sequence[PageInfo]]) -> None:
        self._page, self._pages = page, pages
        self._facts = {line: id_ for id_, line in page.lines.items()}
        self._line, self._in_link = 0, False

    def children(self, node: SyntaxTreeNode) -> list[Node]:
        return [made for child in node.children for made in self._nodes(child)]

    def _nodes(self, node: SyntaxTreeNode) -> list[Node]:
        lines = {"lines": [node.map[0] + 1, node.map[1]]} if node.map else {}
        self._line = node.map[0] + 1 if node.map else self._line
        match node.type:
            case "inline":
                return self.children(node)
            case "text":
                parts = [node.content] if self._in_link else _BARE_URL.split(node.content)
                return [_element("a", [part], url=part) if at % 2 else part for at, part in enumerate(parts) if part]
            case "softbreak":
                return ["\n"]
            case "code_inline":
                return [_element("code", [node.content])]
            case "html_inline" if re.fullmatch(r"(?i)<br\s*/?>", node.content):
                return [_element("br", [])]
            case "html_inline":
                return [_COMMENT.sub("", node.content)]
            case "html_block" if not _COMMENT.sub("", node.content).strip():
                return []
            case "fence" | "code_block" | "html_block":
                rows = enumerate(node.content.removesuffix("\n").split("\n"), self._line + (node.type == "fence"))
                return [_element("pre", [_element("span", [f"{row}\n"], lines=[at, at]) for at, row in rows])]
            case "link":
                was_in_link, self._in_link = self._in_link, True
                shown, self._in_link = self.children(node), was_in_link
                return [self._link(str(node.attrs["href"]), shown)]
            case "image":  # never loaded: its address could tell a stranger who reads what
                source = str(node.attrs["src"])
                shown = [_element("image", [plain(node.content) or source.rpartition("/")[2][:80]])]
                return [self._link(source, shown)] if _EXTERNAL.match(source) and not self._in_link else shown
            case "wikilink":
                name, _, anchor = node.meta["target"].partition("#")
                return [self._to_page(name.strip(), anchor, [node.meta["shown"] or node.meta["target"]], by_name=True)]
            case "footnote_ref":
                return self._mark(node.meta["label"])
            case "footnote_reference" if node.meta["label"][:6] in self._page.lines:
                return []  # a fact's source, which the page shows beside the fact
            case "footnote_reference":
                return [_element("aside", [_element("sup", [node.meta["label"]]), *self.children(node)])]
            case "heading":
                anchor = loose_anchor(plain(node.children[0].content))
                return [_element(node.tag, self.children(node), anchor=anchor, **lines)]
            case "paragraph":
                return [_element("p", self.children(node), fact=self._facts.get(self._line), **lines)]
            case "ordered_list":
                return [_element("ol", self.children(node), start=node.attrs.get("start"))]
        return [_element(node.tag, self.children(node), **(lines if node.type == "tr" else {}))]

    def _mark(self, label: str) -> list[Node]:
        if (fact := label[:6]) not in self._page.lines:
            return [_element("sup", [label])]
        is_own = self._page.lines[fact] == self._line
        return [] if is_own else [_element("a", [fact], page=self._page.path, fact=fact)]

    def _link(self, address: str, shown: list[Node]) -> Node:
        if _EXTERNAL.match(address):
            return _element("a", shown, url=address)
        path, anchor = locate("" if address.startswith("/") else self._page.path, address)
        return self._to_page(path, anchor, shown, by_name=False)

    def _to_page(self, name: str, anchor: str, shown: list[Node], *, by_name: bool) -> Node:
        wanted = name_key(without_suffix(name.lstrip("/")))
        near = name_key(without_suffix(locate(self._page.path, name)[0]))
        fronts = (name_key(without_suffix(f"{wanted}/{front}")) for front in FRONT_PAGES)
        # Obsidian writes no more of a path than tells the file from the others, in ordinary links too.
        ending = f"/{wanted if by_name else wanted.removeprefix(name_key(self._page.path).rpartition('/')[0] + '/')}"
        namesakes = sorted((key for key in self._paths if f"/{key}".endswith(ending)), key=lambda key: key.count("/"))
        keys = [wanted, *[near] * by_name, *fronts, *namesakes]
        path = next((self._paths[key] for key in keys if key in self._paths), None) if name else self._page.path
        return _element("a", shown, page=path, anchor=loose_anchor(anchor)) if path else _element("nowhere", shown)

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {name_key(without_suffix(page.path)): page.path for page in self._pages()}


def _element(tag: str, children: list[Node], **about: object) -> Node:
    return {"tag": tag, "children": children, **{name: value for name, value in about.items() if value}}
