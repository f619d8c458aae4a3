"""A local stand-in for dumps.wikimedia.org, in both layouts, that misbehaves on request."""

import hashlib
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class DumpServer(ThreadingHTTPServer):
    """`faults[name]` lists what the next GETs of that file meet: "drop", "corrupt", "no-range" or (status, headers)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.faults = defaultdict(list)
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_legacy(self, wiki, date, articles, page_props=None, status="done", job="articlesdump"):
        """`articles` and `page_props` map the names of files to their bytes."""
        jobs = {"xmlstubsdump": {"status": "waiting"}}
        for name, files, state in ((job, articles, status), ("pagepropstable", page_props, "done")):
            if files:
                listed = {n: {"size": len(data), "sha1": hashlib.sha1(data).hexdigest()} for n, data in files.items()}
                jobs[name] = {"status": state, "files": listed}
                self.files |= {f"/{wiki}/{date}/{n}": data for n, data in files.items()}
        self.files[f"/{wiki}/{date}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()

    def add_export(self, wiki, date, shards, complete=True):
        folder = f"/other/mediawiki_content_current/{wiki}/{date}/xml/bzip2"
        self.files |= {f"{folder}/{name}": data for name, data in shards.items()}
        if complete:
            sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in shards.items())
            self.files[f"{folder}/SHA256SUMS"] = sums.encode()

    def gets(self, name):
        """The headers of each GET of that file."""
        return [headers for method, path, headers in self.requests if method == "GET" and path.endswith("/" + name)]

    def content(self, path):
        if not path.endswith("/"):
            return self.files.get(path)
        names = sorted({file.removeprefix(path).split("/")[0] for file in self.files if file.startswith(path)})
        return "".join(f'<a href="{name}/">{name}/</a>\n' for name in names).encode() or None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.command, self.path, self.headers))
        faults = self.server.faults[self.path.rpartition("/")[2]]
        fault = faults.pop(0) if faults and self.command == "GET" else None
        data = self.server.content(self.path)
        if isinstance(fault, tuple) or data is None:
            return self._reply(*(fault or (404, {})), b"")
        status, headers = 200, {}
        if "Range" in self.headers and fault != "no-range":
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            status, headers = 206, {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
            data = data[start:]
        self._reply(status, headers, data[::-1] if fault == "corrupt" else data, drop=fault == "drop")

    do_HEAD = do_GET

    def _reply(self, status, headers, data, drop=False):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data[: len(data) // 3] if drop else data)
        self.close_connection = drop

    def log_message(self, *_):
        pass
