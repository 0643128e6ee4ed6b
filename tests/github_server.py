"""A stand-in for GitHub Enterprise on loopback, written from the REST API's documentation. Its git is real."""

import base64
import json
import os
import re
import subprocess
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from support import git

TOKEN = "token-of-the-stand-in"
API = "/api/v3/repos/acme/wiki"


class GitHub:
    def __init__(self, folder):
        self.folder, self.repository = folder, folder / "acme/wiki.git"
        git(folder, "init", "--bare", "--initial-branch=main", str(self.repository))
        self.pulls, self.reviews, self.requests = [], {}, []
        self.interruptions = []  # (method, status, headers, body), each given once in place of the real reply
        self.unlisted = 0  # so many listings leave the open pull requests out, as if they had come just after
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.site = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.site}/acme/wiki.git"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def open(self, head, title="Unrelated", body=None, repository=1, **_):
        number = len(self.pulls) + 1
        pull = {"number": number, "state": "open", "title": title, "body": body, "merged_at": None, "merged_by": None}
        pull["head"] = {"ref": head, "label": f"acme:{head}", "repo": {"id": repository}}
        pull |= {"base": {"ref": "main", "repo": {"id": 1}}, "html_url": f"{self.site}/acme/wiki/pull/{number}"}
        self.pulls.append(pull)
        return self.change(pull)

    def change(self, pull, **changes):
        if pull["state"] == "open" and (tip := git(self.repository, "branch", "--list", pull["head"]["ref"])):
            git(self.repository, "update-ref", f"refs/pull/{pull['number']}/head", tip.strip())
        pull.update(changes, updated_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
        return pull

    def squash(self, pull, message="Squashed"):
        branch = pull["head"]["ref"]
        tree = git(self.repository, "merge-tree", "--write-tree", "main", branch).strip()
        commit = git(self.repository, "commit-tree", tree, "-p", "main", "-m", message).strip()
        git(self.repository, "update-ref", "refs/heads/main", commit)
        self.change(pull, state="closed", merged_at=pull["updated_at"], merged_by={"login": "odile"})
        git(self.repository, "branch", "-D", branch)

    def answer(self, method, path, query, body):
        if self.interruptions and self.interruptions[0][0] == method:
            return self.interruptions.pop(0)[1:]
        found = re.fullmatch(r"/pulls/(\d+)(.*)", path)
        pull, path = (self.pulls[int(found[1]) - 1], f"/pull{found[2]}") if found else (None, path)
        match method, path:
            case "GET", "":
                return 200, {}, {"allow_merge_commit": False, "allow_squash_merge": True}
            case "GET", "/pulls":
                return self._page(query)
            case "POST", "/pulls":
                if any(other["head"]["ref"] == body["head"] and other["state"] == "open" for other in self.pulls):
                    exists = {"message": f"A pull request already exists for acme:{body['head']}."}
                    return 422, {}, {"message": "Validation Failed", "errors": [exists]}
                return 201, {}, self.open(**body)
            case ("GET", "/pull") | ("PATCH", "/pull"):
                return 200, {}, self.change(pull, **body) if body else pull
            case "GET", "/pull/reviews":
                return 200, {}, self.reviews.get(pull["number"], [])
            case "POST", "/pull/reviews":
                return 422, {}, {"message": "Unprocessable Entity", "errors": ["Can not approve your own pull request"]}
            case "PUT", "/pull/merge":
                if body["sha"] != git(self.repository, "rev-parse", pull["head"]["ref"]).strip():
                    return 409, {}, {"message": "Head branch was modified. Review and try the merge again."}
                if body["merge_method"] != "squash":
                    return 405, {}, {"message": "Merge commits are not allowed on this repository."}
                self.squash(pull, f"{body['commit_title']}\n\n{body['commit_message']}")
                return 200, {}, {"merged": True}
        return 404, {}, {"message": "Not Found"}

    def _page(self, query):
        pulls = [
            {k: v for k, v in pull.items() if k != "merged_by"}
            for pull in self.pulls
            if pull["state"] == query["state"]
        ]
        if self.unlisted and query["state"] == "open":
            self.unlisted, pulls = self.unlisted - 1, []
        pulls.sort(key=lambda pull: pull["updated_at" if query.get("sort") == "updated" else "number"], reverse=True)
        page, size = int(query.get("page", 1)), int(query.get("per_page", 30))
        link = f'<{self.site}/api/v3/repositories/1/pulls?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return 200, {"Link": link} if len(pulls) > page * size else {}, pulls[(page - 1) * size : page * size]


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        github, (path, _, query) = self.server.github, self.path.partition("?")
        data, given = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers.get("Authorization")
        github.requests.append((self.command, path, given))
        if path.startswith("/acme/"):
            if given != "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode():
                return self._reply(401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b"")
            return self._git(path, query, data)
        if not path.startswith("/api/v3/"):
            return self._reply(404, {}, b"")
        status, headers, body = 401, {}, {"message": "Bad credentials"}
        if given in (f"token {TOKEN}", f"Bearer {TOKEN}"):
            request = (self.command, path.removeprefix(API), dict(parse_qsl(query)), json.loads(data or "{}"))
            status, headers, body = github.answer(*request)
        return self._reply(status, {"X-GitHub-Enterprise-Version": "3.17.0", **headers}, json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = do_PUT = _serve  # noqa: N815

    def _git(self, path, query, data):
        env = {"GIT_PROJECT_ROOT": str(self.server.github.folder), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "ana"}
        env |= {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
        env |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "CONTENT_LENGTH": str(len(data))}
        env |= {"HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", "")}
        output = subprocess.run(["git", "http-backend"], input=data, env=os.environ | env, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        self._reply(200, dict(line.split(": ", 1) for line in head.decode().split("\r\n")), body)

    def _reply(self, status, headers, body):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
