"""Runs the steps of action.yml and the jobs of templates/check.yml, as the services document them.

Each job gets a new machine: the same paths, with nothing in them but what a cache restores.
"""
import base64
import json
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import yaml

from ci_server import READER, WRITER
from support import environment, git


@dataclass
class Job:
    code: int = 0
    log: str = ""
    verdict: str = ""
    marks: list = field(default_factory=list)  # Each is a path, a line and a text.
    flames: list = field(default_factory=list)
    commands: list = field(default_factory=list)  # The names of those that the runner obeyed.


class Runner:
    def __init__(self, server, source):
        self.server, self.source = server, source
        self.machine = server.folder.parent / "machine"
        self.workspace = self.machine / "shop"
        self.caches = {}
        self.variables = {}
        self.fetch_options = ["--depth=1"]
        self.after_checkout = []

    def start(self):
        shutil.rmtree(self.machine, ignore_errors=True)
        for name in ("home", "temp", "shop"):
            (self.machine / name).mkdir(parents=True)
        variables = environment(HOME=f"{self.machine}/home", TMPDIR=f"{self.machine}/temp")
        del variables["XDG_CACHE_HOME"]
        return {**variables, "CI": "true", "GIT_TERMINAL_PROMPT": "0", **self.variables}

    def clone(self, url, commit, *settings):
        git("init", "-q", self.workspace)
        git("-C", self.workspace, "remote", "add", "origin", url)
        if settings:
            git("-C", self.workspace, "config", *settings)
        git("-C", self.workspace, "fetch", "-q", *self.fetch_options, "origin", commit)
        git("-C", self.workspace, "checkout", "-q", commit)
        for words in self.after_checkout:
            git("-C", self.workspace, *words)

    def save(self, key, path):
        words = ["tar", "-cP", "--format=posix", path]
        self.caches[key] = subprocess.check_output(words) if Path(path).exists() else b""

    def restore(self, key):
        if self.caches.get(key):
            subprocess.run(["tar", "-xP"], input=self.caches[key], check=True)

    def shell(self, script, variables, folder):
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
            env=variables,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        print(done.stdout)
        return done


class GitHub(Runner):
    run_id = 0

    def pull_request(self, is_fork=False, **options):
        head = git("-C", self.server.folder / "team/shop.git", "rev-parse", "refs/pull/7/head")
        base = {"ref": options.pop("into", "main")}
        event = {"pull_request": {"number": 7, "base": base, "head": {"sha": head}}}
        return self.run("pull_request", event, "refs/pull/7/merge", is_fork, **options)

    def push(self, before):
        return self.run("push", {"before": before}, "main")

    def check_out(self, commit, token, keeps_token):
        key = f"http.{self.server.url}/.extraheader"
        secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        self.clone(
            f"{self.server.url}/team/shop.git", commit, key, f"AUTHORIZATION: basic {secret}"
        )
        if not keeps_token:
            git("-C", self.workspace, "config", "--unset", key)

    def run(self, name, event, ref, is_fork=False, checkout_path=".", **inputs):
        self.run_id += 1
        variables, token, job = self.start(), READER if is_fork else WRITER, Job()
        self.commit = git("-C", self.server.folder / "team/shop.git", "rev-parse", ref)
        if checkout_path:
            self.check_out(self.commit, token, True)
        if checkout_path not in (None, "."):
            self.workspace.rename(self.machine / "moved")
            self.workspace.mkdir()
            (self.machine / "moved").rename(self.workspace / checkout_path)
        temp = self.machine / "temp"
        (temp / "event").write_text(json.dumps(event))
        variables |= {
            "GITHUB_ACTION_PATH": self.source,
            "GITHUB_API_URL": f"{self.server.url}/api/v3",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": temp / "event",
            "GITHUB_REPOSITORY": "team/shop",
            "GITHUB_RUN_ID": str(self.run_id),
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_WORKSPACE": self.workspace,
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": temp,
        }
        variables |= {f"GITHUB_{n}": temp / n for n in ("ENV", "OUTPUT", "PATH", "STEP_SUMMARY")}
        self.context = {
            "github.token": token,
            "github.action_repository": "tools/benchcli",
            "github.run_id": str(self.run_id),
            "github.run_attempt": "1",
        }
        action = yaml.safe_load((self.source / "action.yml").read_text())
        assert set(inputs) <= set(action["inputs"])
        for key, about in action["inputs"].items():
            self.context[f"inputs.{key}"] = inputs.get(key, self.fill(about["default"]))
        for step in action["runs"]["steps"]:
            if job.code == 0 and self.holds(step.get("if")):
                outputs = (self.use if "uses" in step else self.execute)(step, variables, job)
                for key, value in outputs.items():
                    self.context[f"steps.{step.get('id')}.outputs.{key}"] = value
        summary = temp / "STEP_SUMMARY"
        job.verdict = summary.read_text() if summary.exists() else ""
        return job

    def fill(self, text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda name: self.context.get(name[1], ""), str(text))

    def holds(self, condition):
        name, operator, value = (condition or "none != 'true'").split()
        return (self.context.get(name, "") == value.strip("'")) == (operator == "==")

    def execute(self, step, variables, job):
        assert "${{" not in step["run"]
        own = {name: self.fill(value) for name, value in step["env"].items()}
        variables["GITHUB_OUTPUT"].write_text("")
        folder = self.workspace / self.fill(step.get("working-directory", "."))
        done = self.shell(step["run"], variables | own, folder)
        job.code, job.log = done.returncode, job.log + done.stdout
        self.obey(done.stdout, job)
        lines = variables["GITHUB_OUTPUT"].read_text().splitlines()
        return dict(line.split("=", 1) for line in lines)

    def obey(self, output, job):
        resume = None
        for line in re.split("[\r\n]", output):
            found = re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line) or re.search(
                r"##\[([\w-]+) ?(.*?)](.*)", line
            )
            if not found or (resume and found[1] != resume):
                continue
            if resume or found[1] == "stop-commands":
                resume = None if resume else found[3]
                continue
            job.commands.append(found[1])
            if found[1] == "error":
                about = {k: unquote(v) for k, v in re.findall("([^,=]+)=([^,]*)", found[2])}
                text = f"{about['title']}: {unquote(found[3])}"
                job.marks.append((about.get("file"), int(about.get("line", 0)), text))
        assert not resume

    def use(self, step, _, job):
        given = {name: self.fill(value) for name, value in step["with"].items()}
        action = step["uses"].partition("@")[0]
        if action == "actions/checkout":
            assert not list(self.workspace.iterdir())  # It would delete those.
            self.check_out(self.commit, given["token"], step["with"]["persist-credentials"])
        elif action == "actions/cache/save":
            assert given["key"] not in self.caches
            self.save(given["key"], given["path"])
        elif action == "actions/cache/restore":
            start = given.get("restore-keys", given["key"])
            self.restore(next((key for key in reversed(self.caches) if key.startswith(start)), ""))
            return {"cache-hit": str(given["key"] in self.caches).lower()}
        else:
            assert action == "actions/upload-artifact"
            job.flames = sorted(path.name for path in Path(given["path"]).iterdir())
            return {"artifact-url": f"{self.server.url}/artifacts/1"}
        return {}


class GitLab(Runner):
    def pull_request(self, is_fork=False, into="main", **inputs):
        origin = self.server.folder / "team/shop.git"
        head = git("-C", origin, "rev-parse", "refs/pull/7/head")
        more = {
            "CI_PIPELINE_SOURCE": "merge_request_event",
            "CI_MERGE_REQUEST_IID": "7",
            "CI_MERGE_REQUEST_PROJECT_ID": "5",
            "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": git("-C", origin, "merge-base", head, into),
        }
        return self.run(head, more if is_fork else {**more, "BENCHCLI_TOKEN": WRITER}, inputs)

    def push(self, before):
        head = git("-C", self.server.folder / "team/shop.git", "rev-parse", "main")
        more = {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BEFORE_SHA": before}
        return self.run(head, {**more, "CI_COMMIT_BRANCH": "main"}, {})

    def load(self, inputs):
        spec, jobs = yaml.safe_load_all((self.source / "templates/check.yml").read_text())
        inputs = {"project": "tools/benchcli", **inputs}
        declared = spec["spec"]["inputs"]
        assert set(inputs) <= set(declared)
        values = {
            f"inputs.{k}": inputs.get(k, about.get("default")) for k, about in declared.items()
        }
        values["component.sha"] = git("-C", self.source, "rev-parse", "HEAD")

        def fill(node):
            if isinstance(node, dict):
                return {fill(key): fill(value) for key, value in node.items()}
            if isinstance(node, list):
                parts = [fill(item) for item in node]
                return [item for part in parts for item in (part if type(part) is list else [part])]
            if not isinstance(node, str):
                return node
            whole = re.fullmatch(r"\$\[\[ (\S+) ]]", node)
            return values[whole[1]] if whole else re.sub(r"\$\[\[ (\S+) ]]", lookup, node)

        def lookup(name):
            return values[name[1]]

        return fill(jobs)

    def holds(self, condition, variables):
        def value(word):
            return variables.get(word[1:]) if word[0] == "$" else word.strip('"')

        pairs = [part.split(" == ") for part in condition.split(" && ")]
        return all(value(left) == value(right) for left, right in pairs)

    def run(self, commit, more, inputs):
        jobs, result = self.load(inputs), Job()
        url = self.server.url.replace("//", f"//gitlab-ci-token:{READER}@") + "/team/shop.git"
        for name, own in jobs.items():
            parent = jobs.get(own.get("extends"), {})
            job = {**parent, **own, "variables": parent.get("variables", {}) | own["variables"]}
            known = {**more, "CI_DEFAULT_BRANCH": "main"}
            rules = [rule for rule in job.get("rules", []) if self.holds(rule["if"], known)]
            if not rules or (result.code != 0 and rules[0].get("when") != "always"):
                continue
            variables = self.start() | {
                **{k: v["value"] if type(v) is dict else v for k, v in job["variables"].items()},
                **known,
                "CI_API_V4_URL": f"{self.server.url}/api/v4",
                "CI_JOB_ID": "9",
                "CI_JOB_TOKEN": READER,
                "CI_PIPELINE_URL": f"{self.server.url}/team/shop/-/pipelines/8",
                "CI_PROJECT_DIR": self.workspace,
                "CI_PROJECT_URL": f"{self.server.url}/team/shop",
                "CI_REPOSITORY_URL": url,
                "CI_SERVER_URL": self.server.url,
            }
            if variables.get("GIT_STRATEGY") != "none":
                self.clone(url, commit)
            self.run_job(name, job, variables, result)
        return result

    def run_job(self, name, job, variables, result):
        for needed in job.get("needs", []):
            self.restore(f"artifacts of {needed}")
        if job["cache"]:
            self.restore(job["cache"]["key"])
        script = "\n".join(job["before_script"] + job["script"])
        done = self.shell(script, variables, self.workspace)
        result.code, result.log = result.code or done.returncode, result.log + done.stdout
        if job["cache"]:
            [path] = job["cache"]["paths"]
            self.save(job["cache"]["key"], self.workspace / path)
        if "artifacts" not in job:
            return
        [folder] = [self.workspace / path for path in job["artifacts"]["paths"]]
        self.save(f"artifacts of {name}", folder)
        result.flames = sorted(path.name for path in folder.glob("flames/*"))
        reports = {
            kind: self.workspace / path for kind, path in job["artifacts"]["reports"].items()
        }
        if not reports["junit"].exists():
            return
        result.verdict = (folder / "benchcli.md").read_text()
        findings = json.loads(reports["codequality"].read_text())
        assert len({finding["fingerprint"] for finding in findings}) == len(findings)
        for finding in findings:
            assert finding["check_name"] and finding["severity"] == "major"
            place = finding["location"]
            result.marks.append((place["path"], place["lines"]["begin"], finding["description"]))
