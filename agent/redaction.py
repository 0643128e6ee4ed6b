"""Take secrets out of text on its way in, since git never forgets one."""

import re

REMOVED = "[secret removed]"

_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|secret|token|api[ _-]?key|access[ _-]?key"
    r"|비밀 ?번호|비번|암호|패스워드|토큰|시크릿|API ?키)"
)
_VALUE = r"[!-~]{4,200}"
_KNOWN = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|(?<![A-Za-z0-9])(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|hf_[A-Za-z0-9]{30,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+|(?<=Bearer )[\w.~+/-]{16,}=*"
    r"|(?<!\d)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]) ?- ?[1-8]\d{6}(?!\d)",  # a Korean resident number
    re.S | re.A,
)
_IN_URL = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)")
_ASSIGNED = re.compile(rf"(?i){_NAME}[\"']?(?:\s*[:=]\s*|\s+is\s+|[은는]\s*)(?P<value>{_VALUE})")
_NEARBY = re.compile(rf"(?i)(?:{_NAME}|login|creds|credentials|계정)s?(?![a-z])(?=(?P<rest>[^\n]{{0,80}}))")
_NOT_A_SECRET = re.compile(
    r"https?://.*|[\w.+-]+@[\w-]+\.[a-z.]+|1Password|[A-Z_]+|\d+[-a-z]{1,12}|[\d.,:/-]*[.,:/-].*"
)


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many there were."""
    before = text.count(REMOVED)
    text = _IN_URL.sub(rf"\1{REMOVED}", _KNOWN.sub(REMOVED, text))
    values = {value for found in _ASSIGNED.finditer(text) if (value := _assigned_secret(found))}
    for found in _NEARBY.finditer(text):
        words = re.compile(_VALUE).finditer(text, found.end(), found.end("rest") + 200)
        values |= {_bare(word[0]) for word in words if word.start() < found.end("rest") and _looks_random(word[0])}
    for value in sorted(values, key=len, reverse=True):
        text = re.sub(rf"{re.escape(REMOVED)}|(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", REMOVED, text)
    return text, text.count(REMOVED) - before


def _assigned_secret(found: re.Match[str]) -> str | None:
    """ "The password is hunter2" holds one, and "the password is rotated monthly" does not."""
    raw, value = found["value"], _bare(found["value"])
    if len(value) < 4 or raw.startswith(REMOVED[:7]) or _NOT_A_SECRET.fullmatch(value):
        return None
    lead = found.string[found.start() : found.start("value")].lower()
    ends_there = not re.match(r"[ \t]+[A-Za-z]", found.string[found.end() : found.end() + 5]) or raw[-1] in ".,;"
    is_password = bool(re.match("passw|passp|pw|비|암|패", lead))
    is_adjective = bool(re.fullmatch(r"[a-z]+(?:ed|ing)|wrong|mandatory|optional|weak|invalid|missing|same", value))
    is_mixed = not re.fullmatch(r"[A-Z]?[a-z]+(?:-[a-z]+)?", value)
    return value if is_mixed or raw[0] in "\"'`" or (is_password and ends_there and not is_adjective) else None


def _looks_random(word: str) -> bool:
    value = _bare(word)
    has = [bool(re.search(kind, value)) for kind in ("[A-Za-z]", r"\d", r"[!#$%^&*@]|[a-z].*[A-Z]|[A-Z].*[a-z]|-.*-")]
    return len(value) >= 8 and all(has) and not _NOT_A_SECRET.fullmatch(value)


def _bare(word: str) -> str:
    return word.lstrip("\"'`(:=").rstrip("\"'`).,;")
