"""A loopback stand-in for Slack's Web API and Socket Mode, written from their docs. Its people are invented."""

import json
import queue
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from websockets.sync.server import serve

from wikimem.agent.apps.slack.manifest import SCOPES

BOT_TOKEN, APP_TOKEN = "xoxb-invented", "xapp-invented"
PAGE = 2  # Slack may give fewer than were asked for


def person(id_, name, **more):
    return {"id": id_, "team_id": "T1", "name": name.lower(), "profile": {"display_name": name}, **more}


def channel(name, *members, **more):
    return {"name": name, "is_private": False, "members": ["UBOT", *members], **more}


class SlackServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/"
        people = [
            person("UBOT", "wikimem", is_bot=True),
            person("UCI", "ci", is_bot=True),
            person("UMINA", "Mina", tz="Asia/Seoul"),
            person("UTUNDE", "Tunde"),
            person("UODILE", "Odile"),
            person("UGONE", "Gone", deleted=True),
            person("UGUEST", "Gus", is_restricted=True),
            person("UOTHER", "Oona", team_id="T2"),
        ]
        self.users = {each["id"]: each for each in people}
        self.channels = {
            "CGENERAL": channel("general", "UMINA", "UTUNDE", "UODILE"),
            "CPLATFORM": channel("platform", "UMINA", "UTUNDE", "UODILE", "UCI"),
            "CPEOPLE": channel("people", "UMINA", "UODILE", "UGONE", "UCI", is_private=True),
            "CSECRET": channel("merger", "UMINA", "UTUNDE", is_private=True),
            "GGROUP": channel("mpdm-mina--tunde-1", "UMINA", "UTUNDE", is_private=True, is_mpim=True),
            "CVENDOR": channel("vendor", "UMINA", "UOTHER", is_shared=True, is_ext_shared=True),
            **{f"D{each['id']}": {"is_im": True, "user": each["id"]} for each in people},
        }
        self.scopes, self.messages, self.calls = list(SCOPES), {}, []
        self.posted, self.whispers = [], []
        self.faults = defaultdict(list)  # by method: an error's code, a status, or a status and Retry-After
        self.arrivals, self.sockets = queue.Queue(), queue.Queue()
        self._numbers, self._start, self._websocket = count(1), int(time.time()), None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
        if self._websocket:
            self._websocket.shutdown()

    def ts(self):
        number = next(self._numbers)
        return f"{self._start + number}.{number:06}"

    def message(self, channel, user, text, thread=None, **more):
        """Somebody posts. Gives the event."""
        kind = "im" if channel.startswith("D") else "group" if self.channels[channel]["is_private"] else "channel"
        post = {"type": "message", "user": user, "text": text, "ts": self.ts(), **more}
        post |= {"thread_ts": thread["ts"]} if thread else {}
        self.messages[channel, post["ts"]] = post
        return {**post, "channel": channel, "channel_type": kind, "event_ts": post["ts"]}

    def envelope(self, event):
        return {"type": "event_callback", "team_id": "T1", "event_id": f"Ev{self.ts()}", "event": event}

    def answer(self, method, token, given):
        if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
            return {"error": "invalid_auth"}
        if "channel" in given and given["channel"] not in self.channels and f"D{given['channel']}" not in self.channels:
            return {"error": "channel_not_found"}
        if method.startswith("chat.") and not is_valid(given["blocks"]):
            return {"error": "invalid_blocks"}
        return getattr(self, method.replace(".", "_"))(given)

    def auth_test(self, _):
        return {"url": "https://acme.example/", "team": "Acme", "team_id": "T1", "user_id": "UBOT", "bot_id": "BBOT"}

    def users_info(self, given):
        return {"user": self.users[given["user"]]} if given["user"] in self.users else {"error": "user_not_found"}

    def users_list(self, given):
        return paged(list(self.users.values()), given)

    def conversations_info(self, given):
        return {"channel": {key: value for key, value in self.channels[given["channel"]].items() if key != "members"}}

    def conversations_members(self, given):
        return paged(self.channels[given["channel"]]["members"], given)

    def reactions_get(self, given):
        found = self.messages.get((given["channel"], given["timestamp"]))
        return {"type": "message", "message": found} if found else {"error": "message_not_found"}

    def chat_postMessage(self, given):  # noqa: N802
        post = {**given, "ts": self.ts(), "user": "UBOT", "bot_id": "BBOT"}
        self.messages[given["channel"], post["ts"]] = post
        self.posted.append(post)
        self.arrivals.put(post)
        return {"ts": post["ts"]}

    def chat_postEphemeral(self, given):  # noqa: N802
        self.whispers.append(given)
        return {}

    def chat_update(self, given):
        self.messages[given["channel"], given["ts"]].update(given)
        return {}

    def apps_connections_open(self, _):
        if not self._websocket:
            self._websocket = serve(self._connected, "127.0.0.1", 0, compression=None, close_timeout=0.1)
            threading.Thread(target=self._websocket.serve_forever, daemon=True).start()
        return {"url": f"ws://127.0.0.1:{self._websocket.socket.getsockname()[1]}/link?ticket=1"}

    def _connected(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self.sockets.put(socket)
        socket.recv_events_thread.join()


def paged(members, given):
    start = int(given.get("cursor") or 0)
    cursor = str(start + PAGE) if start + PAGE < len(members) else ""
    return {"members": members[start : start + PAGE], "response_metadata": {"next_cursor": cursor}}


def texts_in(blocks):
    elements = [each for block in blocks for each in block.get("elements") or [block["text"]]]
    return [each for each in elements if each["type"] == "mrkdwn"]


def buttons_in(blocks):
    elements = [each for block in blocks for each in [*block.get("elements", []), block.get("accessory")]]
    return [each for each in elements if each and each["type"] == "button"]


def is_valid(blocks):
    sizes = [len(text["text"]) for text in texts_in(blocks)]
    fit = [len(each["value"]) <= 2000 and len(each["text"]["text"]) <= 75 for each in buttons_in(blocks)]
    return 0 < len(blocks) <= 50 and all(0 < size <= 3000 for size in sizes) and sum(sizes) <= 12_000 and all(fit)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        is_json = "json" in self.headers["Content-Type"]
        given = dict(parse_qsl(address.query)) | (json.loads(body) if is_json else dict(parse_qsl(body)))
        method, token = address.path.rpartition("/")[2], self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.server.calls.append(method)
        fault = self.server.faults[method].pop(0) if self.server.faults[method] else None
        status, wait = fault if isinstance(fault, tuple) else (fault if isinstance(fault, int) else 200, None)
        reply = {"error": "ratelimited" if wait else fault} if fault else self.server.answer(method, token, given)
        data = b"<html>Down</html>" if status >= 500 else json.dumps({"ok": "error" not in reply, **reply}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("x-oauth-scopes", ",".join(self.server.scopes))
        if wait:
            self.send_header("Retry-After", str(wait))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
