"""The wiki's commit, without a git process for each file: a batch may hold thousands."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ....wiki.files import read_if_there
from ....wiki.repository import Blob, Files, Repository


class BulkRepository(Repository):
    """For a repository of our own, whose files need none of a person's git filters."""

    def content(self, path: str, blob: Blob | None) -> bytes | None:
        data = read_if_there(self.root / path)
        if (
            blob
            and data
            and hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == blob[1]
        ):
            return data
        return super().content(path, blob)

    def store(self, files: Files, old: Mapping[str, Blob]) -> dict[str, Blob | None]:
        written = {path: data for path, data in files.items() if data is not None}
        with TemporaryDirectory() as folder:
            copies = [Path(folder, str(number)) for number in range(len(written))]
            for copy, data in zip(copies, written.values(), strict=True):
                copy.write_bytes(data)
            listed = b"".join(bytes(copy) + b"\n" for copy in copies)
            ids = self.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed).split()
        blobs = dict(zip(written, ids, strict=True))
        return {path: ("100644", blobs[path]) if path in blobs else None for path in files}
