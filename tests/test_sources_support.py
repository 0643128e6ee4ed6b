"""Short ways to read a text, for the readers' tests."""

from wikimem.agent.sources.files import Selection, read_data

TIMES = ["2026-05-04 00:07", "2026-05-05 12:30"]


def read(content, name="stdin", **selection):
    data = content.encode() if isinstance(content, str) else content
    return read_data(data, name, Selection(**selection))


def messages(content, name="stdin"):
    (conversation,) = read(content, name)
    assert conversation.kind == "chat"
    return conversation.messages


def said(content, name="stdin"):
    return [(message.speaker, message.text) for message in messages(content, name)]


def ids(content, name="stdin"):
    return [message.id for message in messages(content, name)]


def clocks(content, name="stdin"):
    return [f"{message.time:%Y-%m-%d %H:%M}" for message in messages(content, name)]
