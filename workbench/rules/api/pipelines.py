"""One CI job, in GitHub's words and in GitLab's."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

_IMAGE = "debian:13"
_TAGS = re.compile(r"(?m)^ +tags: *(?:\[(?P<inline>[^\]\n]*)\]|(?:#.*)?\r?\n(?P<listed>(?: *- .*\n?)+))")


@dataclass(frozen=True)
class Job:
    name: str
    packages: Sequence[str]
    commands: Sequence[str]
    look_at: str
    has_history: bool = False
    variable: str = ""  # without which it is skipped
    secrets: tuple[str, ...] = ()

    @property
    def installation(self) -> str:
        return f"apt-get update && apt-get install -y --no-install-recommends {' '.join(self.packages)}"


def _scalar(command: str) -> str:
    return json.dumps(command) if re.search(r": | #|[^ -~]", command) else command


def _text(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)


def github_workflow(job: Job) -> str:
    """A pull request from a fork gets neither variables nor secrets, so a job that needs some is skipped there."""
    conditions = [f"vars.{job.variable} != ''"] * bool(job.variable)
    conditions += ["github.event.pull_request.head.repo.fork != true"] * bool(job.secrets)
    values = {**({job.variable: "vars"} if job.variable else {}), **dict.fromkeys(job.secrets, "secrets")}
    return _text(
        f"name: {job.name.replace('amd', 'AMD').replace('-', ' ')}\n",
        "on: [push, pull_request]\n",
        "permissions:\n  contents: read\n",
        f"jobs:\n  {job.name}:",
        *[f"    if: {' && '.join(conditions)}"] * bool(conditions),
        f"    runs-on: ubuntu-latest\n    container: {_IMAGE}",
        *["    env:"] * bool(values),
        *(f"      {name}: ${{{{ {place}.{name} }}}}" for name, place in values.items()),
        f"    steps:\n      - run: {job.installation}",
        "      - uses: actions/checkout@v4\n        with:\n          submodules: recursive",
        *["          fetch-depth: 0"] * job.has_history,
        *(f"      - run: {_scalar(each)}" for each in job.commands),
    )


def _tags(pipeline: str) -> list[str]:
    """Of the default, or else of the first job that has some: a project with such runners may have no others."""
    default = re.search(r"(?m)^default:.*\n(?:(?:[ #].*|\r?)\n)*", pipeline + "\n")
    found = _TAGS.search(default[0] if default else "") or _TAGS.search(pipeline)
    words = (found["inline"] or "").split(",") + re.findall(r"- ([^#\r\n]*)", found["listed"] or "") if found else []
    return [tag for each in words if (tag := each.strip().strip("'\""))]


def gitlab_job(job: Job, pipeline: str) -> str:
    """It inherits no default, such as a script that sets up CUDA."""
    needed = " && ".join(f"${name}" for name in filter(None, [job.variable, *job.secrets]))
    return _text(
        f"{job.name}:",
        # A pipeline that names its stages may lack the default one.
        *["  stage: .post\n  needs: []"] * bool(re.search(r"(?m)^stages:", pipeline)),
        f"  image: {_IMAGE}\n  inherit:\n    default: false",
        *[f"  tags: {json.dumps(tags)}" for tags in [_tags(pipeline)] if tags],
        *[f"  rules:\n    - if: {needed}"] * bool(needed),
        "  variables:\n    GIT_SUBMODULE_STRATEGY: recursive",
        *['    GIT_DEPTH: "0"'] * job.has_history,
        "  script:",
        *(f"    - {_scalar(each)}" for each in (job.installation, *job.commands)),
    )
