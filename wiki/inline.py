"""Between text and inline markdown: what a person said must render, and read back, as what they said."""

import html
import re

CODE_SPAN = r"(?<!`)`[^`\n]+`(?!`)"

_SPECIAL = re.compile(
    rf"(?P<code>{CODE_SPAN})"
    r"|[\\`*\[\]<~\n]|&(?=#?\w+;)|(?<=%)%|(?<![^\W_])_|_(?![^\W_])"
    r"|^[#>+-]"
)
# Some editors and exports put a picture's megabytes in the page itself.
_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_ESCAPED = re.compile(r"\\(?P<char>[!-/:-@\[-`{-~])|`[^`\n]+`|(?P<newline><br>)")
_MARKUP = re.compile(
    r"(?P<code>`[^`\n]+`)|\\(?P<char>[!-/:-@\[-`{-~])|<(?P<url>https?://[^\s<>]+)>|(?P<entity>&#?\w{2,8};)"
    r"|\[\[(?:[^\[\]|\n]+\|)?(?P<wikilink>[^\[\]|\n]+)\]\]"
    r"|\[\^[^\[\]\s]+\]"
    r"|!?\[(?P<link>(?:[^\[\]]|\[[^\[\]]*\]){0,500})\](?:\((?:[^()]|\([^()]*\)){0,2000}\)|\[[^\[\]\n]*\])"
    r"|(?P<gap><br\s*/?>|</(?:td|th|li|p|div)>)"
    r"|<!--(?s:.){0,5000}?-->|\{%[^%]{0,500}%\}|</?[A-Za-z][A-Za-z0-9]*(?:\s+[\w-]+=[^<>]{0,2000})?\s*/?>"
    r"|\*\*(?P<strong>[^*]{1,500})\*\*"
)


def escape(text: str) -> str:
    """Markdown on one line that shows `text` literally. Code spans are harmless, and stay code."""
    tildes = text.count("~")

    def escaped(found: re.Match[str]) -> str:
        # GitHub strikes out the text between two tildes, but a lone one inside a sentence ("2~3일") is safe.
        lone_tilde = found[0] == "~" and tildes == 1 and 0 < found.start() < len(text) - 1
        if found["code"] or lone_tilde:
            return found[0]
        return "<br>" if found[0] == "\n" else "\\" + found[0]

    return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(escaped, text))


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(lambda found: found["char"] or ("\n" if found["newline"] else found[0]), markdown)


def without_pictures(markdown: str) -> str:
    return _PICTURE.sub("", markdown) if ";base64," in markdown else markdown


def plain(markdown: str) -> str:
    """The words without link targets, tags or footnote marks. Every line stays on its line."""

    def shown(found: re.Match[str]) -> str:
        match found.lastgroup:
            case "link" | "strong":
                text = plain(found[found.lastgroup])
            case "entity":
                text = html.unescape(found[0]).replace("\n", " ")
            case "gap":
                text = " "
            case None:
                text = ""
            case _:
                text = found[found.lastgroup]
        return text + "\n" * (found[0].count("\n") - text.count("\n"))

    return _MARKUP.sub(shown, without_pictures(markdown))
