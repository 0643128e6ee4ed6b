"""Download a tokenizer's vocabulary to a file. It runs as a process: `python -m … NAME FILE`."""

import json
import os
import sys
from base64 import b64encode
from pathlib import Path

TIKTOKEN = "tiktoken:"


def _from_tiktoken(name: str) -> bytes:
    import tiktoken

    encoding = tiktoken.get_encoding(name)
    # These two attributes are how tiktoken's own README builds one encoding from another.
    ranks = {b64encode(token).decode(): rank for token, rank in encoding._mergeable_ranks.items()}
    return json.dumps({"pattern": encoding._pat_str, "ranks": ranks}).encode()


def _from_hugging_face(name: str) -> bytes:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, "tokenizer.json")
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, "tokenizer.json")).read_bytes()


def _save(name: str, file: Path) -> None:
    data = _from_tiktoken(name.removeprefix(TIKTOKEN)) if name.startswith(TIKTOKEN) else _from_hugging_face(name)
    partial = file.with_suffix(f".{os.getpid()}")
    partial.write_bytes(data)
    partial.replace(file)


if __name__ == "__main__":
    try:
        _save(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # noqa: BLE001  (the parent reports it, whatever it is)
        sys.exit(" ".join(f"{type(error).__name__}: {error}".split()))
