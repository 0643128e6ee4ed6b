"""`wikimem mcp`, as the real client meets it over stdio."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import COMMAND, git, texts, write

from wikimem import WikiMemory
from wikimem.agent.apps.mcp.tools import MOST_CHARACTERS

DEPLOYS, SALARIES = "Production deploys go out on Thursdays.", "Salaries are reviewed every March."
# Any heavy import waits here until the file exists.
GATE = """
import os, sys, time
def hold(event, details):
    if event == "import" and details[0] in ("numpy", "faiss", "torch", "onnxruntime", "tokenizers", "openai"):
        while not os.path.exists({gate!r}):
            time.sleep(0.02)
sys.addaudithook(hold)
"""


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def agent_on(root, *options, prelude=""):
    arguments = [COMMAND[1], prelude + COMMAND[2], "-C", str(root), *options, "mcp"]
    client = Client(
        StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ)), read_timeout_seconds=120
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def test_an_agent_connects_before_any_heavy_import_and_then_remembers_and_finds(memory, root, tmp_path):
    with agent_on(root, prelude=GATE.format(gate=str(tmp_path / "gate"))) as agent:
        tools = agent.tools()
        (tmp_path / "gate").touch()
        assert "no argument `teams`" in agent.error("remember", text="Bonuses double.", teams=["people"])
        assert {name for name, tool in tools.items() if not tool.annotations.read_only_hint} == {"remember"}
        assert tools.keys() == {"search", "recall", "read_page", "remember", "history"}
        for tool in tools.values():
            assert tool.description and tool.output_schema
            assert all(each["description"] for each in tool.input_schema["properties"].values())
        assert "Nothing was found" in agent.call("search", question="deploys")["note"]

        old = agent.call("remember", text="We ship weekly, on Tuesday.", team="platform", topic="deploys")
        new = agent.call("remember", text=DEPLOYS, replaces=old["fact"])
        assert (new["status"], new["path"], new["replaced"]) == ("saved", "platform/deploys.md", [old["text"]])
        agent.call("remember", text="환불은 팀장 승인이 필요하다.", team="결제")

        best = agent.call("search", question="when do we deploy?")["passages"][0]
        assert (best["path"], best["first_line"], best["fact"]) == (new["path"], new["line"], new["fact"])
        lines = {key: best[key] for key in ("path", "first_line", "last_line")}
        assert agent.call("read_page", **lines)["text"] == f"- {DEPLOYS} [^{new['fact']}]\n"
        [korean] = agent.call("search", question="환불 승인", teams=["결제"])["passages"]
        assert "팀장" in korean["text"]

        recalled = agent.call("recall", question="when do we deploy?", budget=80)
        assert DEPLOYS in recalled["text"] and "Tuesday" not in recalled["text"] and 0 < recalled["tokens"] <= 80
        assert recalled["citations"][0] == {**lines, "number": 1, "fact": new["fact"], "personal": False}

        latest = agent.call("history", target=old["fact"], limit=1)
        assert "~~We ship weekly" in latest["changes"][0]["added"] and "skip=1" in latest["note"]
        assert agent.call("history", target=new["path"], skip=1)["changes"][0]["removed"] == ""

        write(root.parent, "outside.md", "Not in the wiki")
        for path in ("../outside.md", str(root.parent / "outside.md"), ".git/config", "wikimem.toml"):
            assert "There is no page" in agent.error("read_page", path=path)
        assert "is not a date" in agent.error("search", question="deploys", since="last week")
        assert "nothing to remember" in agent.error("remember", text=" ")
        assert "limit" in agent.error("search", question="deploys", limit=10_000)


def test_a_user_sees_only_their_own_writes_obey_review_and_output_is_bounded(root):
    with WikiMemory.init(root) as memory:
        secret = memory.remember(SALARIES, "people")
        memory.remember("My salary is paid in euros.", personal=True)
    long = "".join(f"Step {number}: " + "turn the crank and wait, " * 9 + "\r\n\r\n" for number in range(70))
    write(root, "ops/runbook.md", long)
    write(root, "ops/blob.md", "x" * 17_000 + "\nend\n")
    with (root / "wikimem.toml").open("a") as settings:
        settings.write('review = "branch"\n[teams.people]\nrestricted = true\nmembers = ["mina"]\n')
    git(root, "add", ".")
    git(root, "commit", "-m", "Add pages")

    with agent_on(root, "--user", "tunde") as agent:
        for tool in ("search", "recall"):
            assert "alar" not in json.dumps(agent.call(tool, question="when is the salary review?"))
        assert "There is no page" in agent.error("read_page", path=secret.path)
        assert "no page or fact" in agent.error("history", target=secret.id)
        assert "is restricted" in agent.error("remember", text=DEPLOYS, team="people")

        proposed = agent.call("remember", text=DEPLOYS, team="platform")
        assert proposed["status"] == "proposed" and proposed["proposal"] in proposed["note"]
        assert agent.call("remember", text=DEPLOYS, team="platform")["proposal"] == proposed["proposal"]
        assert agent.call("search", question="production deploys", teams=["platform"])["passages"] == []
        own = agent.call("remember", text="I prefer tabs to spaces.", personal=True)
        assert own["status"] == "saved" and agent.call("search", question="tabs or spaces")["passages"][0]["personal"]
        assert "tabs" in agent.call("read_page", path=own["path"], personal=True)["text"]

        start = agent.call("read_page", path="ops/runbook.md")
        assert len(start["text"]) <= MOST_CHARACTERS and f"first_line={start['last_line'] + 1}" in start["note"]
        rest = agent.call("read_page", path="ops/runbook.md", first_line=start["last_line"] + 1)
        assert start["text"] + rest["text"] == long and (rest["last_line"], rest["note"]) == (140, None)
        assert "lines 1 to 140" in agent.error("read_page", path="ops/runbook.md", first_line=141)
        blob = agent.call("read_page", path="ops/blob.md")
        assert len(blob["text"]) == MOST_CHARACTERS and "is cut" in blob["note"] and "first_line=2" in blob["note"]
        many = agent.call("search", question="turn the crank", limit=50)
        assert len(json.dumps(many["passages"], separators=",:")) < MOST_CHARACTERS + 100
        assert "did not fit" in many["note"]
        assert len(json.dumps(agent.call("history", target="ops/runbook.md"))) < MOST_CHARACTERS

    with WikiMemory(root) as memory:
        [waiting] = memory.proposal(proposed["proposal"]).facts
        assert waiting.sources[0].speaker == "tunde" and texts(memory.facts()) == [SALARIES]


@pytest.mark.parametrize("calls", [0, 1])
def test_stdout_holds_only_the_protocol_and_closing_stdin_ends_it(memory, root, calls):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    secret = {"name": "remember", "arguments": {"text": "The staging password is hunter2-Xk93!a"}}  # logs a warning
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "-C", root, "mcp"], text=True, **pipes) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["result"] if "id" in message else None

        try:
            assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "wikimem"
            send(method="notifications/initialized")
            for _ in range(calls):
                assert "hunter2" not in send(id=2, method="tools/call", params=secret)["structuredContent"]["text"]
            out, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, out, errors) == (0, "", "Removed 1 secret from what you wrote.\n" * calls)


def test_it_ends_cleanly_while_the_model_is_still_loading(memory, root, tmp_path):
    # Native code aborts only now and then when Python shuts down around it. This always does.
    prelude = GATE.format(gate=str(tmp_path / "never")) + "import atexit; atexit.register(os.abort)\n"
    ended = subprocess.run([*COMMAND[:2], prelude + COMMAND[2], "-C", root, "mcp"], input="", timeout=120)
    assert ended.returncode == 0


@pytest.mark.parametrize("extra", ["mcp", "slack"])
def test_a_missing_extra_says_what_to_install(run, monkeypatch, extra):
    monkeypatch.setattr("wikimem.agent.apps.running.find_spec", lambda _: None)
    assert f"pip install '.[{extra}]'" in run(extra, status=1)


def test_with_no_wiki_it_does_not_start(run):
    assert "wikimem init" in run("mcp", status=1)
