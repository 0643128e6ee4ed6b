"""Converting, caching and falling back, on tiny models with random weights; and embeddings from a server."""

import subprocess
import sys

import numpy as np
import pytest
from support import texts, write

from wikimem import WikimemError, WikiMemory
from wikimem.indexer.embedder import Embedder, shared_embedder
from wikimem.indexer.models import convert, loading
from wikimem.indexer.models.fast import FastModel
from wikimem.indexer.models.stock import StockModel
from wikimem.wiki.settings import Settings

TEXTS = ["tea is at four", "who approves refunds ? " * 50]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys(" ".join(TEXTS).split()), "query", "passage"]


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache" / "models"


def tokenizer():
    from transformers import BertTokenizer

    return BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)})


@pytest.fixture
def tiny(tmp_path):
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 36, "intermediate_size": 48, "num_attention_heads": 2, "num_hidden_layers": 1}
    BertModel(BertConfig(vocab_size=len(WORDS), max_position_embeddings=64, **sizes)).save_pretrained(tmp_path / "bert")
    tokenizer().save_pretrained(tmp_path / "bert")
    SentenceTransformer(str(tmp_path / "bert")).save(str(tmp_path / "tiny-e5"))
    return str(tmp_path / "tiny-e5")


def cosines(ours, theirs):
    return [
        a.vector @ b.vector / np.linalg.norm(a.vector) / np.linalg.norm(b.vector)
        for a, b in zip(ours, theirs, strict=True)
    ]


def test_a_model_is_converted_once_and_again_when_its_copy_is_damaged(tiny, own_cache, caplog):
    caplog.set_level("INFO", "wikimem")
    fast, stock = loading.load("embedder", tiny), StockModel("embedder", tiny)
    assert isinstance(fast, FastModel)
    assert fast.capacity == stock.capacity == 60  # less its two special tokens and E5's prefix
    assert min(cosines(fast.encode(TEXTS, "query"), stock.encode(TEXTS, "query"))) > 0.99
    assert isinstance(loading.load("embedder", tiny), FastModel)
    assert caplog.text.count("Preparing") == 1
    next(own_cache.glob("*/model.onnx")).write_bytes(b"cut short")
    assert isinstance(loading.load("embedder", tiny), FastModel)
    assert caplog.text.count("Preparing") == 2


def test_a_model_that_will_not_convert_runs_as_it_is_and_says_so(tmp_path, root, own_cache, caplog):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    caplog.set_level("INFO", "wikimem")
    SentenceTransformer(modules=[StaticEmbedding(tokenizer(), embedding_dim=16)]).save(str(root / "static"))
    write(root, "wikimem.toml", 'embedder = "static"\nignore = ["static"]\n')
    write(root, "a.md", "tea is at four\n\nwho approves refunds\n")
    with WikiMemory.init(root) as memory:
        assert memory.search("tea")[0].text == "tea is at four"
    assert isinstance(loading.load("embedder", str(root / "static")), StockModel)
    assert (caplog.text.count("Preparing"), caplog.text.count("runs under sentence-transformers")) == (1, 2)


@pytest.mark.parametrize("is_faithful", [True, False])
def test_a_published_graph_is_taken_only_if_it_agrees_with_the_original(tiny, tmp_path, monkeypatch, is_faithful):
    import onnx

    for name in ("ours", "taken"):
        (tmp_path / name).mkdir()
    assert convert.convert("embedder", tiny, tmp_path / "ours") is None
    graph = onnx.load(tmp_path / "ours/model.onnx")
    del graph.graph.output[1]  # a published graph stops at the tokens
    if not is_faithful:
        graph.graph.node.append(onnx.helper.make_node("Neg", [graph.graph.output[0].name], ["negated"]))
        graph.graph.output[0].name = "negated"
    write(tmp_path, "tiny-e5/onnx/model_quint8_avx2.onnx", graph.SerializeToString())
    monkeypatch.setattr("torch.onnx.export", lambda *_, **__: 1 / 0)
    refusal = convert.convert("embedder", tiny, tmp_path / "taken")
    assert refusal == (None if is_faithful else "ZeroDivisionError: division by zero")


def test_a_vector_does_not_depend_on_its_batch(tmp_path):
    embedder = shared_embedder(Settings().embedder, tmp_path)
    assert (embedder.passages(TEXTS)[0] == embedder.query(TEXTS[0])).all()


def test_serving_imports_no_torch(memory, root):
    memory.remember("Tea is at four.")
    program = (
        "import sys, wikimem; memory = wikimem.WikiMemory(sys.argv[1]); memory.remember('Lunch is at noon.');"
        "print(memory.ask('When is tea?').found, {'torch', 'transformers'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program, root], text=True) == "True set()\n"


def test_embeddings_can_come_from_a_server(memory, root, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-chat")
    monkeypatch.setenv("WIKIMEM_EMBEDDINGS_URL", server.url)
    write(root, "wikimem.toml", 'embedder = "openai:small"\n')
    write(root, "a.md", "Deploys are on Monday.\n\nTea is at four.\n")
    assert texts(memory.search("hot drink", limit=1)) == ["Tea is at four."]
    assert set(server.keys) == {"Bearer none"}  # the chat server's key goes to no other address
    server.embed = lambda text: [1.0] * 5
    with pytest.raises(WikimemError, match="another size"):
        memory.search("tea")
    server.embed = lambda text: None
    with pytest.raises(WikimemError, match="gave no embeddings for `small`"):
        memory.search("deploys")


def test_a_wiki_cannot_choose_a_server_by_itself():
    with pytest.raises(WikimemError, match="WIKIMEM_EMBEDDINGS_URL"):
        Embedder("openai:small").query("tea")
