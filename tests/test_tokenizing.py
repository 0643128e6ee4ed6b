"""Counting. OpenAI's vocabularies are not downloaded: tiktoken gets a small one from a loopback server."""

import json
import logging
import random
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import tiktoken.model
from chat_server import Reply
from huggingface_hub import hf_hub_download
from jinja2 import Template
from support import chat_file, write
from tokenizers import Tokenizer

from wikimem import WikimemError, WikiMemory
from wikimem.agent.counting import tokenizing
from wikimem.agent.counting.tokenizing import counter_for
from wikimem.agent.tokens import count_tokens

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENS = [*(bytes([byte]) for byte in range(256)), b"ab", b"abab"]
PLUGIN = """
from tiktoken.load import load_tiktoken_bpe
ENCODING_CONSTRUCTORS = {{"small": lambda: dict(
    name="small", pat_str=r"\\S+|\\s", mergeable_ranks=load_tiktoken_bpe("{}"), special_tokens={{"<|endoftext|>": 999}}
)}}
"""


def published(name):
    return json.loads(Path(hf_hub_download(SMOL, name)).read_bytes())


class Vocabulary(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        if self.server.stalls:
            self.server.stopping.wait(60)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"".join(b"%s %d\n" % (b64encode(token), rank) for rank, token in enumerate(TOKENS)))

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(tokenizing, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.delenv("WIKIMEM_TOKENIZER", raising=False)
    tokenizing._loaded.cache_clear()
    yield
    tokenizing._loaded.cache_clear()


@pytest.fixture
def host(tmp_path, monkeypatch):
    running = ThreadingHTTPServer(("127.0.0.1", 0), Vocabulary)
    running.asked, running.stalls, running.stopping = 0, False, threading.Event()
    threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
    url = f"http://127.0.0.1:{running.server_port}"
    write(tmp_path, "plugins/tiktoken_ext/small.py", PLUGIN.format(f"{url}/small.tiktoken"))
    monkeypatch.syspath_prepend(tmp_path / "plugins")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setitem(tiktoken.model.MODEL_TO_ENCODING, "gpt-small", "small")
    yield running
    running.stopping.set()
    running.shutdown()
    running.server_close()


def test_an_openai_model_is_counted_by_tiktoken_which_is_fetched_once(host):
    assert counter_for("gpt-small")("ababab 배") == 2 + 1 + 3
    assert counter_for("gpt-small")("<|endoftext|>") == len("<|endoftext|>")
    tokenizing._loaded.cache_clear()  # as in the next command
    assert (counter_for("gpt-small")("abab"), host.asked) == (1, 1)
    assert counter_for("llama3.2") is counter_for("gpt-small", "estimate") is count_tokens


@pytest.mark.parametrize("name", ["tiktoken:small", "nobody/no-tokenizer"])
def test_a_download_that_hangs_costs_one_wait_and_one_warning(host, monkeypatch, caplog, name):
    host.stalls = True
    monkeypatch.setattr(tokenizing, "DEADLINE_SECONDS", 2)
    assert counter_for(None, name) is counter_for(None, name) is count_tokens
    assert caplog.text.count("did not arrive in 2 seconds") == 1
    tokenizing._loaded.cache_clear()
    monkeypatch.setattr(tokenizing.subprocess, "run", lambda *_, **__: pytest.fail("It was asked for again."))
    assert counter_for(None, name) is count_tokens
    assert "to try again today" in caplog.text


def test_a_tokenizer_may_be_a_name_a_folder_or_a_file_and_a_wrong_path_is_an_error(tmp_path):
    truncating = published("tokenizer.json") | {
        "truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0}
    }
    file = write(tmp_path, "model/tokenizer.json", json.dumps(truncating))
    for name in (SMOL, str(file), str(file.parent)):
        assert counter_for(None, name)("one two three four five six") == 6
        assert counter_for(None, name)("<|endoftext|>") > 1
    with pytest.raises(WikimemError, match=r"Cannot read the tokenizer.*Name a tokenizer\.json"):
        counter_for(None, str(tmp_path / "missing.json"))


@pytest.mark.parametrize("name", [SMOL, "openai-community/gpt2"])
def test_the_estimate_undercounts_no_hangul_and_no_emoji(name):
    count = counter_for(None, hf_hub_download(name, "tokenizer.json"))
    letters = map(chr, [*range(0xAC00, 0xD7A4), *range(0x3131, 0x3164), *range(0x1F300, 0x1F650)])
    assert [text for each in letters for text in (each, f" {each}") if count_tokens(text) < count(text)] == []


@pytest.mark.parametrize("exact", [True, False])
def test_no_request_exceeds_the_budget_in_a_real_models_own_template(server, root, tmp_path, monkeypatch, exact):
    file = hf_hub_download(SMOL, "tokenizer.json")
    monkeypatch.setenv("WIKIMEM_TOKENIZER", file if exact else "")
    template = Template(published("tokenizer_config.json")["chat_template"])
    dice, words = (
        random.Random(1),
        ["배포는 목요일입니다. ", "We deploy on Thursdays. ", "🚀👨‍👩‍👧 ", "뷁쒧 ", "x=[1,2] "],
    )
    said = ["".join(dice.choices(words, k=dice.choice([1, 3, 9, 400]))) for _ in range(16)]
    server.summary = lambda request: {"summary": request["messages"][1]["content"] * 2}
    with WikiMemory.init(root, model="m") as memory:
        write(root, "wikimem.toml", "budget = 1200\n")
        write(root, "a.md", "\n\n".join(text[:300] for text in said))
        memory.ingest(chat_file(tmp_path, *(f"Ana: {text}" for text in said[:6])))
        with memory.chat() as chat:
            for text in said:
                chat.say(text)
    rendered = [template.render(messages=r["messages"], add_generation_prompt=True) for r in server.requests]
    assert 1000 < max(map(len, Tokenizer.from_file(file).encode_batch(rendered))) <= 1200
    assert all(server.sent(kind) for kind in ("answer", "summary", "distil"))


def ours(request):
    return sum(count_tokens(message["content"]) + 8 for message in request["messages"])


def test_requests_shrink_once_a_server_counts_more_than_we_do(with_model, server, caplog):
    server.prompt_tokens = lambda request: ours(request) + 70
    for _ in range(3):
        with_model.ask("why " * 2000, budget=600, earlier=[])
    assert [server.prompt_tokens(request) > 600 for request in server.requests] == [True, False, False]
    assert caplog.text.count("Later requests are made smaller") == 1


@pytest.mark.parametrize(
    ("word", "theirs", "told"),
    [("why ", 500, "cutting its input"), ("배포합니다 ", 800, "whole budget"), ("why ", 2900, "")],
)
def test_a_count_far_under_ours_is_explained(with_model, server, caplog, word, theirs, told):
    caplog.set_level(logging.INFO, "wikimem")
    server.prompt_tokens = lambda request: theirs
    with_model.ask(word * 4000, earlier=[])
    notes = [message for message in caplog.messages if "The chat model" in message]
    assert [told in note for note in notes] == [True] * bool(told)


def test_a_server_that_refuses_to_report_usage_still_answers(with_model, server):
    server.answer = lambda request: (
        Reply("Unknown: stream_options", status=400) if "stream_options" in request else "Hi."
    )
    assert with_model.ask("why?", earlier=[]).text == "Hi."
