"""The estimate's error: its count over a real tokenizer's, for each text. Under 1 is an undercount."""

import random
import statistics
from collections.abc import Iterator
from pathlib import Path

from wikimem.agent.counting.tokenizing import counter_for
from wikimem.agent.tokens import count_tokens
from wikimem.wiki.text import is_korean

ROOT = Path(__file__).parent.parent
TOKENIZERS = (
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM3-3B",
    "openai-community/gpt2",
    "FacebookAI/xlm-roberta-base",
    "google-bert/bert-base-multilingual-cased",
)
EMOJI = ["🚀", "👍", "🎉", "😂", "❤️", "👍🏽", "👨‍👩‍👧", "🇰🇷", "✅", "🫠", "ㅋㅋ", " "]


def samples() -> dict[str, list[str]]:
    """Texts the size of a turn: five of the classifier's model-written sentences, or 400 characters of source."""
    dice, data = random.Random(0), ROOT / "agent" / "distil" / "data"
    lines = [line for name in ("keep", "drop") for line in (data / f"{name}.txt").read_text("utf-8").splitlines()]
    korean, english = [line for line in lines if is_korean(line)], [line for line in lines if line and line.isascii()]
    source = "".join(path.read_text("utf-8") for path in sorted((ROOT / "indexer").glob("*.py")))
    return {
        "Korean": [" ".join(dice.sample(korean, 5)) for _ in range(200)],
        "English": [" ".join(dice.sample(english, 5)) for _ in range(200)],
        "emoji": ["".join(dice.choices(EMOJI, k=20)) for _ in range(200)],
        "code": [source[at : at + 400] for at in dice.sample(range(len(source) - 400), 200)],
        "random letters": ["".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=200)) for _ in range(200)],
    }


def estimate(_: object = None) -> Iterator[str]:
    texts = samples()
    yield f"min / median / max for {', '.join(texts)}"
    for name in TOKENIZERS:
        if (count := counter_for(None, name)) is count_tokens:
            yield f"{name}: not available"
            continue
        ratios = ([count_tokens(text) / count(text) for text in some] for some in texts.values())
        yield f"{name}: " + " | ".join(f"{min(r):.2f} / {statistics.median(r):.2f} / {max(r):.2f}" for r in ratios)


if __name__ == "__main__":
    print(*estimate(), sep="\n")
