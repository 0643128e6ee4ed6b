"""Who gets in, with what, and how much of it."""

import json
import re
import signal
import socket
import subprocess
import time

import httpx2
import pytest
from support import COMMAND, git, snapshot, write
from web_server import RELEASES, SALARIES, _guarded, _web, bearer, refusal, serving  # noqa: F401

from wikimem.agent.apps.web.gate import MOST_JSON
from wikimem.agent.apps.web.listening import Address


def test_only_this_machines_names_are_served_without_tokens(web):
    for host in ("localhost", "LOCALHOST:8765", "127.0.0.1:1", "[::1]:8765"):
        assert web.get("/api/teams", headers={"Host": host}).status_code == 200
    for host in ("wiki.example", "localhost.example", "127.0.0.1.example", "a@localhost", "[", ""):
        assert "Host" in refusal(web.get("/api/teams", headers={"Host": host}), 403)
    assert "--tokens" in refusal(web.get("/api/teams", headers={"X-Forwarded-For": "192.0.2.1"}), 403)


def test_another_sites_page_can_neither_read_nor_write(web, root):
    before = snapshot(root)
    foreign = [{"Origin": origin} for origin in ("http://other.example", "null", "http://127.0.0.1:1")]
    for headers in (*foreign, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}):
        refusal(web.get("/api/teams", headers=headers), 403)
        refusal(web.post("/api/ingest?name=a.md", content=RELEASES, headers=headers), 403)

    assert snapshot(root) == before
    assert web.get("/api/teams", headers={"Origin": web.url, "Sec-Fetch-Site": "same-origin"}).status_code == 200
    assert web.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200  # a link from elsewhere


def test_every_response_has_the_policy(web):
    for response in (web.get("/"), web.get("/static/main.js"), web.get("/api/teams"), web.get("/api/nothing")):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert web.get("/api/teams").headers["Cache-Control"] == "no-store"


def test_no_path_leaves_the_wiki(web, memory, root, tmp_path):
    memory.remember(RELEASES)
    outside = write(tmp_path, "outside.md", "# Not of the wiki\n")
    (root / "link.md").symlink_to(outside)
    for path in ("../outside.md", str(outside), "link.md", "wikimem.toml", ".git/config", "..\\outside.md", "a\0.md"):
        encoded = "".join(f"%{byte:02x}" for byte in path.encode())
        refusal(web.get(f"/api/pages/{encoded}"), 404)
        refusal(web.get("/ui/page", params={"path": path}), 404)
        assert web.get("/api/history", params={"target": path}).status_code in (400, 404)
    refusal(web.get("/static/%2e%2e/app.py"), 404)
    for name in ("../a.md", str(tmp_path / "a.md"), "a/b.md", "..", ".", "", "a\\b.md", "가" * 90):
        assert "`name`" in refusal(web.post("/api/ingest", params={"name": name}, content=RELEASES), 400)
    assert not (tmp_path / "a.md").exists()


def test_bodies_have_a_limit_whether_or_not_they_say_their_length(memory, root):
    before, question = snapshot(root), json.dumps({"question": "a" * MOST_JSON}).encode()
    with serving(memory, root, most_upload=1000) as web:
        for wrap in (bytes, lambda body: iter([body[:900], body[900:]])):
            sent = {"content": wrap(question), "headers": {"Content-Type": "application/json"}}
            assert "2 MB" in refusal(web.post("/api/ask", **sent), 413)
            assert "--max-upload" in refusal(web.post("/api/ingest?name=a.md", content=wrap(b"a" * 1001)), 413)
        assert snapshot(root) == before
        assert web.post("/api/ingest?name=a.md", content=iter([b"a" * 500] * 2)).status_code == 200


def test_every_route_but_health_needs_a_token(guarded):
    paths = guarded.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub("{.*}", "x", path)) for path in paths for method in paths[path] if path != "/health"]
    routes += [("get", "/ui/page"), ("get", "/ui/session"), ("post", "/ui/session"), ("post", "/ui/replies")]

    for headers in ({}, bearer("wikimem_wrong"), bearer(guarded.credentials.tokens()[0].id)):
        for method, path in routes:
            refusal(guarded.request(method, path, headers=headers), 401)
    assert guarded.get("/health").status_code == guarded.get("/").status_code == 200


def test_a_token_reads_and_writes_as_its_user(guarded):
    mina, tom = bearer(guarded.mina), bearer(guarded.tom)
    proposed = guarded.post("/api/facts", json={"text": "Bonuses are paid in March.", "team": "people"}, headers=mina)
    guarded.post("/api/facts", json={"text": "I am allergic to peanuts.", "personal": True}, headers=mina)
    guarded.post("/api/threads/t", json={"text": "When are salaries reviewed?"}, headers=mina)
    seen = {
        "/api/search?q=salaries": SALARIES,
        "/api/search?q=peanuts": "allergic",
        "/api/facts": SALARIES,
        "/api/facts?personal=1": "allergic",
        "/api/teams": "people",
        "/api/pages": "salaries",
        "/api/pages/people/salaries.md": SALARIES,
        "/ui/page?path=people/salaries.md": SALARIES,
        "/api/history?target=people/salaries.md": SALARIES,
        "/api/proposals": "Bonuses",
        "/api/threads": "salaries",
        "/api/threads/t": SALARIES,
        "/v1/models": "people",
    }

    for path, text in seen.items():
        assert text in guarded.get(path, headers=mina).text, path
        assert text not in guarded.get(path, headers=tom).text, path
    assert proposed.json()["sources"][0]["speaker"] == "Mina Seo"
    approve = f"/api/proposals/{proposed.json()['proposal']}/approve"
    assert "no proposal" in refusal(guarded.post(approve, headers=tom), 400)
    assert "restricted" in refusal(guarded.post("/api/ingest?name=a.md&team=people", content="A b.", headers=tom), 400)
    assert guarded.post(approve, headers=mina).json()["by"] == "Mina Seo"


def test_a_sign_in_is_a_cookie_that_ends_with_its_token(guarded):
    cookie = guarded.post("/ui/session", headers=bearer(guarded.tom)).headers["Set-Cookie"]
    behind_proxy = {"Host": "127.0.0.1", "Origin": "https://wiki.example", "Sec-Fetch-Site": "same-origin"}

    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert guarded.get("/ui/session").json()["user"] == "tom"
    refusal(guarded.post("/api/facts", json={"text": "A b."}, headers={"Origin": "http://other.example"}), 403)
    guarded.credentials.revoke("tom")
    assert "revoked" in refusal(guarded.get("/api/teams"), 401)
    assert "Secure" in guarded.post("/ui/session", headers=behind_proxy | bearer(guarded.mina)).headers["Set-Cookie"]


def test_loopback_ignores_a_placeholder_key_and_honours_a_token(memory, root):
    with serving(memory, root, user="ana") as web:
        token = web.credentials.create("tom")[1]
        assert web.get("/ui/session", headers=bearer("sk-anything")).json()["user"] == "ana"
        assert web.get("/ui/session", headers=bearer(token)).json()["user"] == "tom"
        refusal(web.get("/ui/session", headers=bearer(token + "0")), 401)


def test_tokens_are_made_listed_and_revoked_and_never_stored(run, memory, root):
    secret = run("token", "create", "mina", "--name", "서민아").strip()
    second, _ = run("token", "create", "mina", "--json"), run("token", "create", "tom")
    [file] = root.rglob("tokens.json")

    assert secret.startswith("wikimem_") and secret.removeprefix("wikimem_") not in file.read_text()
    assert file.is_relative_to(root / ".git") and not git(root, "status", "--porcelain")
    assert file.stat().st_mode & 0o077 == 0
    assert "mina (서민아)" in run("token", "list")
    assert [each["id"] for each in run("token", "revoke", second["id"], "--json")] == [second["id"]]
    run("token", "revoke", "mina")
    assert [each["user"] for each in run("token", "list", "--json")] == ["tom"]
    assert "token list" in run("token", "revoke", "mina", status=1)
    assert "empty" in run("token", "create", " ", status=1)
    file.write_text("{")
    assert "damaged" in run("token", "list", status=1)


def test_serve_refuses_before_it_listens(run, memory, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("serve", "--port", taken.getsockname()[1], status=1)
    monkeypatch.setattr(Address, "listen", lambda _: pytest.fail("It listened."))
    assert "wikimem token create" in run("serve", "--host", "0.0.0.0", status=1)
    assert "wikimem token create" in run("serve", "--tokens", status=1)
    assert "Leave --user out" in run("--user", "mina", "serve", "--tokens", status=1)
    monkeypatch.setattr("wikimem.agent.apps.running.find_spec", lambda name: None)
    assert "'.[web]'" in run("serve", status=1)


def test_the_command_serves_watches_and_stops_cleanly(run, memory, root):
    mina = bearer(run("token", "create", "mina").strip())
    command = [*COMMAND, "-C", root, "serve", "--port", "0", "--tokens"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            write(root, "office.md", "# Office\n\nThe office opens at 9:00.\n")
            deadline = time.monotonic() + 120
            while memory.status().unembedded:  # which embeds nothing, so only the server's watcher can
                assert time.monotonic() < deadline
                time.sleep(0.1)
            with httpx2.Client(base_url=url, timeout=120, trust_env=False) as web:
                refusal(web.get("/api/search?q=office"), 401)
                assert web.get("/api/search?q=office", headers=mina).json()[0]["path"] == "office.md"
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.wait(60), process.stderr.read()) == (0, "")
