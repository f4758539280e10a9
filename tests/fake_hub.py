"""A model hub of a test's own, on this machine, which the hub's real client talks to."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

NAME = "maker/tiny"


@contextmanager
def fake_hub(cache, monkeypatch):
    """Serves the model `NAME`. `publish(folder)` makes these files its newest revision."""
    client = pytest.importorskip("huggingface_hub")
    revisions = {}

    def publish(folder):
        commit = str(len(revisions) + 1) * 40
        paths = [path for path in folder.rglob("*") if path.is_file()]
        revisions[commit] = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
        return commit

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(urlsplit(self.path).path).partition(f"{NAME}/")[2]
            action, revision, file = [*path.split("/", 2), "", ""][:3]
            commit = revision if revision in revisions else max(revisions)
            files = revisions[commit]
            if action == "resolve":
                body = files.get(file)
            elif action == "tree":
                listing = [
                    {"type": "file", "path": name, "size": len(content), "oid": etag(content)}
                    for name, content in files.items()
                ]
                body = json.dumps(listing).encode()
            else:
                body = json.dumps({"id": NAME, "sha": commit}).encode()
            self.send_response(404 if body is None else 200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", etag(body or b""))
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body or b"")

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(client.constants, "ENDPOINT", url)
        monkeypatch.setattr(client.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(client.constants, "HF_HUB_CACHE", str(cache))
        yield SimpleNamespace(
            publish=publish,
            fetch=lambda file: client.hf_hub_download(NAME, file),
            go_offline=lambda: monkeypatch.setattr(client.constants, "HF_HUB_OFFLINE", True),
        )
        server.shutdown()


def etag(content):
    return hashlib.sha1(content).hexdigest()
