"""A real Gitea on loopback, with one user who writes and one who reviews."""

import shutil
import socket
import subprocess
import time

import httpx2
import pytest

_CONFIG = """\
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
REQUIRE_SIGNIN_VIEW = true
[api]
; so that three pull requests already need a second page
MAX_RESPONSE_ITEMS = 2
[queue]
TYPE = channel
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, folder):
        if not (program := shutil.which("gitea")):
            pytest.fail("gitea is not on the PATH. Run `make test-forge`, which installs it.")
        with socket.socket() as spare:
            spare.bind(("127.0.0.1", 0))
            port = spare.getsockname()[1]
        (folder / "app.ini").write_text(_CONFIG.format(port=port))
        self.url = f"http://127.0.0.1:{port}"
        self._command = [program, "--work-path", str(folder), "--config", str(folder / "app.ini")]
        self._admin("migrate")
        self.tokens = {name: self._user(name) for name in ("writer", "reviewer")}
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen([*self._command, "web"], stdout=log, stderr=log)
        self._client = httpx2.Client(base_url=f"{self.url}/api/v1", timeout=60)
        while not self._is_up():
            assert self._process.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)

    def stop(self):
        self._client.close()
        self._process.terminate()
        self._process.wait()

    def call(self, method, path, user="reviewer", **body):
        """Gitea answers 405 while it is still working out whether a pull request can be merged."""
        headers = {"Authorization": f"token {self.tokens[user]}"}
        while "try again" in (reply := self._client.request(method, path, headers=headers, json=body or None)).text:
            time.sleep(0.2)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def _is_up(self):
        try:
            return bool(self._client.get("/version"))
        except httpx2.TransportError:
            return False

    def _user(self, name):
        details = ["--username", name, "--email", f"{name}@example.com", "--random-password"]
        self._admin("admin", "user", "create", *details, "--must-change-password=false")
        return self._admin("admin", "user", "generate-access-token", "-u", name, "--scopes", "all", "--raw").split()[-1]

    def _admin(self, *args):
        return subprocess.run([*self._command, *args], capture_output=True, text=True, check=True).stdout
