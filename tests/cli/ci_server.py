"""A stand-in for GitHub and GitLab on loopback: git, release files, and comments.

The routes and their answers follow the two services' REST documentation.
"""
import base64
import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

WRITER = "token-that-writes"
READER = "token-that-reads"
BOT = {"id": 41, "type": "Bot"}
GITHUB = "/api/v3/repos/team/shop/issues"
GITLAB = "/api/v4/projects/5/merge_requests/7/notes"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def token(self):
        [header] = self.headers.get_all("Authorization", [""])  # GitHub refuses a second one.
        kind, _, value = header.partition(" ")
        if kind.lower() == "basic":
            return base64.b64decode(value).decode().partition(":")[2]
        return value or self.headers.get("JOB-TOKEN")

    def serve_git(self, url, body):
        if self.token() not in (READER, WRITER):
            return self.answer(401, **{"WWW-Authenticate": "Basic"})
        variables = {
            "PATH": "/usr/bin:/bin",
            "GIT_PROJECT_ROOT": self.server.folder,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
        }
        output = subprocess.run(
            ["git", "http-backend"], env=variables, input=body, stdout=subprocess.PIPE
        ).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self.answer(int(headers.pop("Status", "200")[:3]), content, **headers)

    def serve_comments(self, url, body):
        comments = self.server.comments
        is_github = url.path.startswith(GITHUB)
        listing = GITHUB + "/7/comments" if is_github else GITLAB
        one = re.fullmatch((GITHUB + "/comments" if is_github else GITLAB) + r"/(\d+)", url.path)
        if self.token() not in (READER, WRITER):
            return self.answer(401)
        if (self.command, url.path) == ("GET", listing):
            query = {name: int(value) for name, [value] in parse_qs(url.query).items()}
            size = min(query.get("per_page", 20), 100)
            ordered = comments if is_github else comments[::-1]
            page = ordered[(query.get("page", 1) - 1) * size :][:size]
            key = "user" if is_github else "author"
            return self.answer(
                200, [{"id": c["id"], "body": c["body"], key: c["by"]} for c in page]
            )
        if self.token() != WRITER:
            return self.answer(403)
        text = json.loads(body)["body"]
        if len(text) > 65536:
            return self.answer(422)
        if (self.command, url.path) == ("POST", listing):
            return self.answer(201, self.server.add_comment(text, BOT))
        if one and self.command == ("PATCH" if is_github else "PUT"):
            comments[int(one[1]) - 1]["body"] = text
            return self.answer(200, {})
        self.answer(404)

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, url.path, self.token()))
        release = re.fullmatch(
            r"/tools/benchcli/releases/download/(.+)/(.+)"
            r"|/api/v4/projects/tools%2Fbenchcli/releases/(.+)/downloads/(.+)",
            url.path,
        )
        if ".git/" in url.path:
            self.serve_git(url, body)
        elif release:  # Both services lead on to another host.
            name = "/".join(filter(None, release.groups()))
            self.answer(302, Location=f"http://localhost:{self.server.server_port}/files/{name}")
        elif url.path.removeprefix("/files/") in self.server.assets:
            self.answer(200, self.server.assets[url.path.removeprefix("/files/")])
        elif url.path == "/api/v3/user":  # A job's own token stands for no user.
            self.answer(403)
        elif url.path == "/api/v4/user":
            self.answer(200, BOT)
        elif url.path.startswith((GITHUB, GITLAB)):
            self.serve_comments(url, body)
        else:
            self.answer(404)

    do_GET = do_POST = do_PUT = do_PATCH = serve


class Server(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.assets, self.comments, self.requests = {}, [], []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def add_comment(self, text, author):
        self.comments.append({"id": len(self.comments) + 1, "body": text, "by": author})
        return self.comments[-1]
