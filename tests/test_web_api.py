"""The JSON API, over HTTP."""

import io
import json
import re
import tempfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

from chat_server import Reply
from support import ROOT, snapshot, texts
from web_server import EVENTS, RELEASES, _modelled, _web, events, refusal, serving  # noqa: F401

from wikimem import WikiMemory

EXPORT = (ROOT / "examples/platform.jsonl").read_bytes()


def test_a_fact_can_be_written_found_read_and_traced(web):
    fact = web.post("/api/facts", json={"text": "환불은 팀장이 승인합니다.", "team": "결제", "topic": "환불"}).json()

    [hit] = web.get("/api/search", params={"q": "환불 승인", "team": ["결제", "platform"]}).json()
    page = web.get(f"/api/pages/{hit['path']}").json()

    assert (hit["fact"], hit["first_line"]) == (fact["id"], page["lines"][fact["id"]])
    assert page["facts"] == web.get("/api/facts").json() == [fact]
    assert web.get("/api/search", params={"q": "환불 승인", "team": "platform"}).json() == []
    assert [team["name"] for team in web.get("/api/teams").json()] == ["결제"]
    assert web.get("/api/pages").json() == [{"path": "결제/환불.md", "title": "환불", "team": "결제", "facts": 1}]
    [change] = web.get("/api/history", params={"target": fact["id"]}).json()
    assert "환불은 팀장이 승인합니다." in change["added"][0]


def test_a_thread_streams_is_kept_with_its_citations_and_can_be_deleted(modelled, server):
    server.answer = "They go out on **Wednesdays** [1]."

    *pieces, (last, answer) = events(
        modelled.post("/api/threads/q1/계획", json={"text": "Release day?"}, headers=EVENTS)
    )

    assert len(pieces) > 3 and last == "done"
    assert "".join(data["text"] for _, data in pieces) == answer["text"] == server.answer
    assert 0 < sum(answer["tokens"].values()) <= answer["budget"]
    assert [thread["name"] for thread in modelled.get("/api/threads").json()] == ["q1/계획"]
    [turn] = modelled.get("/api/threads/q1/계획").json()
    assert (turn["said"], turn["citations"][0]["path"]) == ("Release day?", "platform/releases.md")
    assert modelled.delete("/api/threads/q1/계획").status_code == 204
    assert modelled.get("/api/threads").json() == []
    refusal(modelled.delete("/api/threads/q1/계획"), 404)


def test_only_a_thread_writes_to_the_wiki(web, memory):
    web.post("/api/ask", json={"question": "Remember that my desk is on the third floor."})
    web.post("/api/threads/t", json={"text": f"Remember that {RELEASES}", "team": "platform"})

    assert texts(memory.facts("platform")) == texts(memory.facts()) == [RELEASES]
    assert [fact["text"] for fact in web.get("/api/facts?personal=1").json()] == ["my desk is on the third floor."]


def test_a_failing_model_is_an_error_before_the_stream_and_an_event_within_it(modelled, server):
    asked = {"json": {"question": "When are releases?"}, "headers": EVENTS}
    server.answer = Reply("no such key", status=401)
    assert "OPENAI_API_KEY" in refusal(modelled.post("/api/ask", **asked), 502)

    server.answer = Reply("They go out on", finish="length")
    *pieces, (last, data) = events(modelled.post("/api/ask", **asked))
    assert pieces and last == "error" and "cut off" in data["error"]["message"]


def test_answers_that_wait_for_a_model_hold_up_no_search(modelled, server):
    release, arrived = threading.Event(), threading.Semaphore(0)
    server.answer = lambda request: (arrived.release(), release.wait(100), "Wednesdays [1].")[-1]
    with ThreadPoolExecutor(45) as clients:  # more than the threads that serve searches
        asked = [clients.submit(modelled.post, "/api/ask", json={"question": "Releases?"}) for _ in range(45)]
        try:
            assert all(arrived.acquire(timeout=60) for _ in range(20))
            assert modelled.get("/api/search?q=releases", timeout=60).json()
            assert not any(each.done() for each in asked)
        finally:
            release.set()
    assert {each.result().json()["text"] for each in asked} == {"Wednesdays [1]."}


def test_an_upload_reports_progress_keeps_its_name_and_leaves_no_file(web, memory, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    sent = {"params": {"name": "플랫폼 #1.jsonl", "team": "platform"}, "content": EXPORT}

    *steps, (_, report) = events(web.post("/api/ingest", **sent, headers=EVENTS))

    assert ("progress", {"doing": "Distilling 플랫폼 #1.jsonl", "done": 17, "total": 17}) in steps
    assert report["added"] == len(memory.facts("platform")) > 0 and report["secrets_removed"] == 1
    assert {source.origin for fact in memory.facts() for source in fact.sources} == {"플랫폼 #1.jsonl"}
    assert web.post("/api/ingest", **sent).json()["added"] == 0
    assert not list(scratch.glob("wikimem-*"))


def test_stopping_the_server_tells_an_ingests_client_and_keeps_its_input(with_model, root, server):
    with serving(with_model, root) as web:
        jobs = web.server.config.app.state.jobs

        def stop_while_the_model_thinks(request):
            web.server.should_exit = True
            assert jobs._stopping.wait(60)
            return {"edits": []}

        server.distil = stop_while_the_model_thinks
        chat = "".join(json.dumps({"text": f"Service {n} listens on port {9000 + n}."}) + "\n" for n in range(500))
        name, data = events(web.post("/api/ingest?name=chat.jsonl", content=chat, headers=EVENTS))[-1]

    assert name == "error" and "stays pending" in data["error"]["message"]
    assert with_model.status().pending[0].startswith("chat.jsonl")


def test_a_rehearsal_and_a_bad_file_write_nothing(web, root):
    before, archive = snapshot(root), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("chat.jsonl", EXPORT)
        packed.writestr("photo.png", b"\x89PNG")

    told = events(web.post("/api/ingest?name=all.zip&dry_run=1", content=archive.getvalue(), headers=EVENTS))
    message = refusal(web.post("/api/ingest?name=chat.jsonl", content=EXPORT + b"{broken\n"), 400)

    assert ("note", {"text": "Left out 1 in all.zip, such as photo.png: neither chat nor notes."}) in told
    assert "Wednesdays" in told[-1][1]["diff"]
    assert message.startswith("chat.jsonl") and "18" in message
    assert snapshot(root) == before


def test_review_settles_each_fact_and_never_one_that_was_not_read(root):
    with WikiMemory.init(root, review="branch") as memory, serving(memory, root) as web:
        said = [RELEASES, "Database backups are kept for 35 days.", "The office opens at 9:00."]
        first, second = (memory.remember(text, "platform") for text in said[:2])
        [proposal] = web.get("/api/proposals").json()
        third, path = memory.remember(said[2], "platform"), f"/api/proposals/{proposal['id']}"

        assert proposal["facts"][0]["sources"][0]["quote"] in said
        assert "gained facts" in refusal(web.post(f"{path}/approve", json={"seen": [first.id, second.id]}), 409)
        assert "refused" in refusal(web.post(f"{path}/approve", json={"refused": [second.id]}), 400)
        assert web.post(f"{path}/reject", json={"only": [third.id]}).json()["outcome"] == "open"
        assert web.post(f"{path}/approve", json={"refuse": [second.id]}).json()["approved"] == [first.id]
        assert texts(memory.facts()) == [RELEASES]

        other = memory.remember("Lunch is at noon.", "office")
        assert web.post(f"/api/proposals/{other.proposal}/reject").json()["outcome"] == "refused"
        assert web.get("/api/proposals").json() == []


def test_searches_go_on_during_an_ingest(web, memory):
    memory.remember("The office opens at 9:00.")
    with ThreadPoolExecutor(21) as clients:
        ingest = clients.submit(web.post, "/api/ingest?name=chat.jsonl&team=platform", content=EXPORT)

        def search():
            found = [web.get("/api/search?q=office")]
            while not ingest.done():
                found.append(web.get("/api/search?q=office"))
            return found

        searches = [clients.submit(search) for _ in range(20)]

    assert ingest.result().json()["added"] > 0
    assert {got.json()[0]["text"] for each in searches for got in each.result()} == {"The office opens at 9:00."}


def test_bad_requests_name_what_is_wrong(web):
    def post(path, body):
        return web.post(path, content=body, headers={"Content-Type": "application/json"})

    assert "`limit`" in refusal(web.get("/api/search?q=a&limit=-1"), 400)
    assert "`q`" in refusal(web.get("/api/search"), 400)
    assert "`target`" in refusal(web.get("/api/history?target=a%00b"), 400)
    assert "`question`" in refusal(post("/api/ask", '{"question": " \\ud800"}'), 400)
    assert "JSON" in refusal(post("/api/ask", "{"), 400)
    assert "JSON" in refusal(web.post("/api/ask", content='{"question": "a"}'), 400)
    assert "needs a name" in refusal(web.post("/api/threads/t", json={"text": "hi", "team": " "}), 400)
    assert "no proposal" in refusal(web.post("/api/proposals/--all/approve"), 400)
    refusal(web.get("/api/nothing"), 404)
    refusal(web.put("/api/ask"), 405)


def test_the_description_and_the_manual_have_the_same_routes(web):
    described = web.get("/openapi.json").json()
    routes = {(method.upper(), path) for path, methods in described["paths"].items() for method in methods}

    assert routes == set(re.findall(r"^\| `(GET|POST|DELETE) (/\S+)`", (ROOT / "docs/web.md").read_text(), re.M))
    assert set(re.findall(r"schemas/([\w-]+)", json.dumps(described))) == set(described["components"]["schemas"])
    assert web.get("/health").json() == {"status": "ok"}
