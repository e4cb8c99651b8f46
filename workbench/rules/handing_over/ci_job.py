import json
import re
import shlex
from functools import cache
from importlib.metadata import distribution

from workbench.buildsys.project import Project
from workbench.catalog.headers import PACKAGES, package_for
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Location, Safety, Supply
from workbench.rules.api.context import Context, Invocation
from workbench.rules.api.offer_rule import PORTED_MAKEFILE, OfferRule
from workbench.rules.api.rule import Example
from workbench.text.paths import GITHUB_WORKFLOWS, GITLAB_PIPELINE, README_NAMES, SOURCE_SUFFIXES
from workbench.text.redaction import redactor_of

_TITLE = "Build for AMD GPUs in CI, and check the results"
_IMAGE = "debian:13"
_TOOLS = ("ca-certificates", "git", "make", "g++", "python3-venv", "hipcc")
_LOOK_AT = (
    "Add the packages that the project needs beside ROCm's. Unless its tests, or its one program, end within minutes "
    "on a CPU, give `hipwb verify` a small input with --run: where it cannot tell, the job fails."
)
_VARIABLE = "HIPWB_SOURCE"
_SET_VARIABLE = f"Set the CI variable {_VARIABLE} to the workbench's git URL, as git+https://…: the job installs that. "
_LOOK_AT_INPUT = "Every file that the command reads must be in the repository."


class CiJob(OfferRule):
    name = "ci-job"
    title = "A CI job for AMD"
    commit_title = _TITLE
    explanation = (
        "The job builds the project with hipcc, and emulates AMD's GPUs, at 32 and at 64 lanes, beside a "
        "run like CUDA. It needs an ordinary runner, and no GPU. It installs HIP Workbench, from the CI variable "
        f"{_VARIABLE} unless it names a source itself."
    )
    examples = (
        Example(
            "On GitLab",
            "int main() {}\n",
            files={
                "Makefile": PORTED_MAKEFILE.replace("cu\n", "cu # <- here\n", 1),
                GITLAB_PIPELINE: "stages: [check]\n",
            },
            becomes="amd:\n  stage: .post\n",
            only_hip=True,
        ),
        Example(
            "One that is there",
            "int main() {}\n",
            files={"Makefile": PORTED_MAKEFILE, f"{GITHUB_WORKFLOWS}/ci.yml": "run: hipwb verify --yes\n"},
        ),
    )

    def offer(self, project: Project, context: Context) -> Finding | None:
        tree = context.tree
        pipeline = tree.get(GITLAB_PIPELINE) if GITLAB_PIPELINE in tree.paths else None
        jobs = list(filter(None, [pipeline, *map(tree.get, tree.under(GITHUB_WORKFLOWS))]))
        is_published = jobs or any(name in tree.paths for name in README_NAMES)
        path = f"{GITHUB_WORKFLOWS}/amd.yml"
        if not is_published or path in tree.paths or any("hipwb " in each.text for each in jobs):
            return next(filter(None, (self._updated(each, project, context) for each in jobs)), None)
        setup, (checks, secrets) = _setup(project, context), _checks(project, context.verified_with, context)
        look_at = _SET_VARIABLE * (_own_requirement() is None) + _to_set(secrets) + _LOOK_AT
        if pipeline:
            # A pipeline that names its stages may lack the default one.
            stage = "  stage: .post\n  needs: []\n" * bool(re.search(r"(?m)^stages:", pipeline.text))
            history = '  variables:\n    GIT_DEPTH: "0"\n'
            job = f"\namd:\n{stage}  image: {_IMAGE}\n  inherit:\n    default: false\n{history}  script:\n"
            edit = pipeline.insert_lines(len(pipeline.text), job + _listed("    - ", [*setup, *checks]))
            fix = Fix(_TITLE, Safety.REVIEW, (edit,), look_at=look_at)
        else:
            fix = Fix(
                _TITLE, Safety.REVIEW, supplies=(Supply(path, _workflow(setup, checks, secrets)),), look_at=look_at
            )
        return self.finding(Location(project.main_file, 1), "no CI job builds for AMD GPUs", fix)

    def _updated(self, job: SourceFile, project: Project, context: Context) -> Finding | None:
        """A job that was accepted before the port was verified. One that somebody has changed is left alone."""
        checks, secrets = _checks(project, context.verified_with, context)
        pairs = zip(_checks(project, Invocation(), context)[0], checks, strict=True)
        edits = tuple(
            job.edit(*match.span(), _scalar(new))
            for old, new in pairs
            if old != new and (match := re.search(rf"(?m){re.escape(_scalar(old))}(?=\r?$)", job.text))
        )
        if not edits:
            return None
        location = job.location(edits[-1].start)
        if secrets and (steps := re.search(r"(?m)^    steps:", job.text)):
            opening = "    env:\n" * ("\n    env:" not in job.text)
            edits = (job.insert_lines(steps.start(), opening + _from_secrets(secrets)), *edits)
        look_at = _to_set(secrets) + _LOOK_AT_INPUT
        fix = Fix("Let the AMD job check what was verified", Safety.REVIEW, edits, look_at=look_at)
        return self.finding(location, "the job does not run what was verified", fix)


@cache
def _own_requirement() -> str | None:
    """None for a copy from a folder or a file: on an index, its name may be a stranger's."""
    own = distribution("hip-workbench")
    origin = json.loads(own.read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and re.match(r"https://[^@]*\Z", origin["url"]):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return None if origin else f"hip-workbench=={own.version}"


def _setup(project: Project, context: Context) -> list[str]:
    sources = context.sources(context.tree.under(project.folder, SOURCE_SUFFIXES))
    keys = set(filter(None, (package_for(each.header) for source in sources for each in source.includes)))
    packages = [*_TOOLS, *["cmake"] * (project.kind == "cmake"), *sorted(PACKAGES[key][1] for key in keys)]
    own = _own_requirement()
    requirement = shlex.quote(own) if own else f'"${{{_VARIABLE}:?set this CI variable to the git URL of hipwb}}"'
    return [
        f"apt-get update && apt-get install -y --no-install-recommends {' '.join(dict.fromkeys(packages))}",
        f"python3 -m venv /opt/hipwb && /opt/hipwb/bin/pip install {requirement}",
    ]


def _quoted(word: str) -> str:
    """GitHub and GitLab expand their own expressions before any shell sees a quote."""
    return re.sub(r"\$(?=\{\{|\[\[)", "$''", shlex.quote(word))


def _checks(project: Project, given: Invocation, context: Context) -> tuple[list[str], list[str]]:
    """The commands, and the CI variables that stand in them for what is local."""
    redactor, secrets = redactor_of(context.tree, project.folder, given.configure_options), []

    def public(text: str, variable: str, kept: str = "") -> str:
        if not redactor.is_private(kept + text):
            return _quoted(redactor.relative(kept + text))
        secrets.append(name := re.sub(r"\W", "_", variable).upper())
        return f'{_quoted(kept) * bool(kept)}"${{{name}:?}}"'

    parts = (each.partition("=") for each in given.configure_options)
    definitions = [public(value, name.partition(":")[0], f"-D{name}=") for name, _, value in parts]
    options = " ".join(["--yes --arch gfx90a", *definitions, *map(_quoted, filter(None, [project.folder]))])
    words = [*["--run", given.run_command or ""] * bool(given.run_command), *given.criteria]
    pairs = zip(words[::2], words[1::2], strict=True)
    own = "".join(f" {option} {public(value, f'HIPWB_VERIFY{option[1:]}')}" for option, value in pairs)
    commands = [
        'git config --global --add safe.directory "$PWD"',
        f"/opt/hipwb/bin/hipwb build {options}",
        f"/opt/hipwb/bin/hipwb verify {options}{own} < /dev/null",
    ]
    return commands, list(dict.fromkeys(secrets))


def _to_set(secrets: list[str]) -> str:
    return f"What is local to this machine is left out: set {', '.join(secrets)} among the CI's secrets. " * bool(
        secrets
    )


def _from_secrets(names: list[str]) -> str:
    return "".join(f"      {name}: ${{{{ secrets.{name} }}}}\n" for name in names)


def _scalar(command: str) -> str:
    return json.dumps(command) if re.search(r": | #|[^ -~]", command) else command


def _listed(opening: str, commands: list[str]) -> str:
    return "".join(f"{opening}{_scalar(each)}\n" for each in commands)


def _workflow(setup: list[str], checks: list[str], secrets: list[str]) -> str:
    head = "name: AMD\n\non: [push, pull_request]\n\npermissions:\n  contents: read\n\njobs:\n  amd:\n"
    variables = f"      {_VARIABLE}: ${{{{ vars.{_VARIABLE} }}}}\n" * (_own_requirement() is None) + _from_secrets(
        secrets
    )
    variables = variables and f"    env:\n{variables}"
    runner = f"    runs-on: ubuntu-latest\n    container: {_IMAGE}\n{variables}    steps:\n"
    checkout = "      - uses: actions/checkout@v4\n        with:\n          submodules: recursive\n"
    checkout += "          fetch-depth: 0\n"  # the baseline is in the history
    return head + runner + _listed("      - run: ", setup) + checkout + _listed("      - run: ", checks)
