"""Checks of the chat model and the local state. Each raises what a real use of it would."""

from contextlib import closing

from ..wiki.errors import WikimemError
from .local import local_state
from .model import ChatModel
from .workspace import Workspace

_SECONDS = 5


class _Probe(ChatModel):
    def check(self) -> None:
        """Listing a server's models costs no tokens. Not every server can, so nearly any answer will do."""
        import openai

        client = self._client.with_options(timeout=_SECONDS, max_retries=0)
        with self._explaining_errors():
            try:
                client.get("/models", cast_to=str)
            except openai.APITimeoutError:
                raise self._failure(
                    f"did not answer in {_SECONDS} s", "Check the server and OPENAI_BASE_URL."
                ) from None
            except openai.APIStatusError as error:
                if error.status_code == 401 and "scope" not in str(error):  # a key may be for completions alone
                    raise


def check_chat_model(name: str) -> None:
    with closing(_Probe(name)) as probe:
        probe.check()


def check_local_state(workspace: Workspace) -> None:
    folder = workspace.wiki.local_dir
    with local_state(folder) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise WikimemError(
                f"{folder / 'local.sqlite'}, which holds threads and pending input, is damaged. Move it away; "
                "no page depends on it."
            )
    if count := workspace.distiller.inbox.unreadable():
        raise WikimemError(f"{count} of the pending inputs in {folder} cannot be read. Ingest those files again.")
