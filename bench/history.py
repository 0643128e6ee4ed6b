"""The four kinds of history, with no chat model: tokens sent, constraints still present, and the cost of a turn."""

import os
import statistics
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from wikimem import Answer, Chat, WikiMemory
from wikimem.agent.chat.context import Context
from wikimem.agent.chat.history import messages_of

CONVERSATIONS = tomllib.loads((Path(__file__).parent / "conversations.toml").read_text("utf-8"))
SIZES = {"buffer": {}, "window": {"k": 4}, "tokens": {"history_tokens": 300}, "summary": {"history_tokens": 300}}
CHATTER = (
    "{}번 버스는 어디로 가요? | 시내를 한 바퀴 돕니다.",
    "오늘은 커피를 {}잔이나 마셨네요. | 물도 챙겨 드세요.",
    "사진 {}장을 봤는데 다 예쁘네요. | 직접 보면 더 좋습니다.",
    "{}번 출구에는 뭐가 있어요? | 작은 시장이 있습니다.",
)


def play(chat: Chat, turns: Sequence[str]) -> Iterator[tuple[str, int, float]]:
    """For each turn: its summary and recent turns, its tokens, its CPU seconds. Only the reply is scripted."""
    for said, _, reply in (turn.partition(" | ") for turn in turns):
        seen: list[Context] = []

        def scripted(
            context: Context, _: Callable[[str], None], seen: list[Context] = seen, text: str = reply
        ) -> Answer:
            seen.append(context)
            return Answer(text, True, [], context.tokens)

        chat._answer, start = scripted, time.process_time()
        tokens = sum(chat.say(said).tokens.values())
        history = "\n".join([seen[0].summary, *(message.content for message in messages_of(seen[0].recent))])
        yield history, tokens, time.process_time() - start


def present(phrases: Sequence[str], text: str) -> list[str]:
    return [phrase for phrase in phrases if any(form in text for form in phrase.split("|"))]


def last_history(memory: WikiMemory, name: str, turns: Sequence[str], **size: object) -> str:
    return list(play(memory.chat(name, **size), [*turns, "정리해 줄래요? | 네."]))[-1][0]


def constraints(_: object = None) -> Iterator[str]:
    """Each conversation in 300 tokens of history."""
    with tempfile.TemporaryDirectory() as scratch, WikiMemory.init(scratch, model="") as memory:
        for group, conversations in CONVERSATIONS.items():
            for mode in ("tokens", "summary"):
                kept = wanted = stale = changed = 0
                for name, each in conversations.items():
                    reader = memory.as_user(f"{name}-{mode}")
                    text = last_history(reader, name, each["turns"], history=mode, history_tokens=300)
                    kept, wanted = kept + len(present(each["keep"], text)), wanted + len(each["keep"])
                    stale, changed = stale + len(present(each["gone"], text)), changed + len(each["gone"])
                yield f"{group}, {mode}: {kept} of {wanted} constraints kept; {stale} of {changed} old values left"


def chatter(turns: int, first_number: int) -> list[str]:
    return [turn.format(first_number + n % 90) for n, turn in enumerate(islice(cycle(CHATTER), turns))]


def lengths(_: object = None) -> Iterator[str]:
    """A ten-turn trip plan, and then chatter."""
    trip = CONVERSATIONS["tuned"]["gangneung"]
    turns = [*trip["turns"], *chatter(991, 2)]
    with tempfile.TemporaryDirectory() as scratch, WikiMemory.init(scratch, model="") as memory:
        for mode, size in SIZES.items():
            reader = memory.as_user(mode)
            played = list(play(reader.chat("long", history=mode, **size), turns))
            for length in (10, 100, 1000):
                text, tokens, _ = played[length]
                kept = f"{len(present(trip['keep'], text))} of {len(trip['keep'])} constraints"
                in_all = sum(tokens for _, tokens, _ in played[:length])
                yield f"{mode}, {length} turns: {in_all:,} tokens in all, {tokens:,} in the next request, {kept}"
            # Turn about, for the same load; and in new words, so that neither warms a cache for the other.
            list(play(reader.chat("short", history=mode, **size), turns[:101]))
            both = (
                play(reader.chat(name, history=mode, **size), chatter(60, number))
                for name, number in (("short", 200), ("long", 300))
            )
            short, long = (
                statistics.mean(turn[2] for turn in each) for each in zip(*zip(*both, strict=True), strict=True)
            )
            yield f"{mode}: a turn after 1,000 takes {long / short:.2f} of the CPU time of one after 100"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["WIKIMEM_HOME"] = home
        for part in (constraints, lengths):
            for line in part():
                print(line, flush=True)
