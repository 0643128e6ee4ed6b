"""Text into Block Kit: escaped, so that it pings nobody and hides no link, and split to Slack's limits."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from html import escape as escape_html
from typing import Any

from ....wiki.text import shorten
from .backlog import Json, thread_of
from .wording import Wording

_MOST_IN_A_TEXT = 3000
_MOST_BLOCKS, _MOST_IN_A_MESSAGE = 45, 11_000  # Slack takes 50 and some 13,000; a button's outcome is added later
_ADDRESS = re.compile(r"https?://[!#-&(-;=?-\[\]_a-z~]*[\w/=#%~-]", re.ASCII)
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]+)(?<=\S)\*\*")


def escape(text: str) -> str:
    return escape_html(text, quote=False)


def link(address: str, label: str) -> str:
    """Only a web address is linked: `<!channel>` and `<@U1>` have the same form."""
    shown = escape(shorten(label, 80))
    return f"<{escape(address)}|{shown}>" if _ADDRESS.fullmatch(address) and len(address) < 300 else shown


def sections(text: str) -> list[Json]:
    """Any text, cut where possible at a line's or a word's end."""
    made = []
    while text := text.strip():
        ends = range(min(len(text), _MOST_IN_A_TEXT) + 1)
        end = bisect_right(ends, _MOST_IN_A_TEXT, key=lambda at: len(_marked_up(text[:at]))) - 1
        if end < len(text):
            end = next((at for gap in "\n " if (at := text.rfind(gap, end // 2, end)) > 0), end)
        made.append(section(_marked_up(text[:end])))
        text = text[end:]
    return made


def section(markup: str) -> Json:
    return {"type": "section", "text": _text(markup)}


def small_print(markup: str) -> Json:
    return {"type": "context", "elements": [_text(markup)]}


def button(label: str, action: str, wording: Wording, /, **value: Any) -> Json:
    data = json.dumps({"language": wording.language, **value}, separators=(",", ":"))
    return {"type": "button", "text": {"type": "plain_text", "text": label}, "action_id": action, "value": data}


def buttons(*elements: Json) -> Json:
    return {"type": "actions", "elements": list(elements)}


def without_buttons(blocks: Iterable[Json]) -> list[Json]:
    kept = (block for block in blocks if block["type"] != "actions")
    return [{key: value for key, value in block.items() if key not in ("accessory", "block_id")} for block in kept]


def fits(blocks: Sequence[Json]) -> bool:
    texts = (text for block in blocks for text in block.get("elements") or [block["text"]])
    size = sum(len(text["text"]) for text in texts if text["type"] == "mrkdwn")
    return len(blocks) <= _MOST_BLOCKS and size <= _MOST_IN_A_MESSAGE


def in_thread(post: Json, blocks: Sequence[Json]) -> list[Json]:
    """The replies to a post that hold these blocks. Buttons stay with what stands before them."""
    parts: list[list[Json]] = []
    for block in blocks:
        if parts and (block["type"] == "actions" or fits([*parts[-1], block])):
            parts[-1].append(block)
        else:
            parts.append([block])
    return [_call("chat.postMessage", post["channel"], part, thread_ts=thread_of(post)) for part in parts]


def whispered(post: Json, text: str) -> Json:
    """For the person alone. In a thread that has no replies yet, Slack would not show it."""
    thread = {"thread_ts": post["thread_ts"]} if post.get("thread_ts") else {}
    return _call("chat.postEphemeral", post["channel"], sections(text)[:1], user=post["user"], **thread)


def directly(user: str, text: str) -> Json:
    return _call("chat.postMessage", user, sections(text)[:1])


def in_place_of(post: Json, blocks: Sequence[Json]) -> Json:
    return _call("chat.update", post["channel"], blocks, ts=post["ts"])


def _call(method: str, channel: str, blocks: Sequence[Json], **more: str) -> Json:
    # Notifications and screen readers get `text`. No markup is left in it, and no entity is cut in two.
    first = blocks[0].get("text") or blocks[0]["elements"][0]
    text = re.sub(r"&\w*…$", "…", shorten(re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", first["text"]), 300))
    unfurl = {"unfurl_links": False, "unfurl_media": False} if method == "chat.postMessage" else {}
    return {"method": method, "channel": channel, "text": text, "blocks": blocks, "parse": "none", **unfurl, **more}


def _text(markup: str) -> Json:
    return {"type": "mrkdwn", "text": markup, "verbatim": True}  # or Slack would turn "@here" into a ping


def _marked_up(text: str) -> str:
    """An address links to what it shows. A model's **bold** is Slack's *bold*."""
    parts = re.split(f"({_ADDRESS.pattern})", text, flags=re.ASCII)
    return "".join(f"<{escape(part)}>" if at % 2 else _BOLD.sub(r"*\1*", escape(part)) for at, part in enumerate(parts))
