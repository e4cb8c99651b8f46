import json
import re
import shlex
from importlib.metadata import distribution

from workbench.buildsys.project import Project
from workbench.catalog.headers import PACKAGES, package_for
from workbench.model import Finding, Fix, Location, Safety, Supply
from workbench.rules.api.context import Context
from workbench.rules.api.offer_rule import PORTED_MAKEFILE, OfferRule
from workbench.rules.api.rule import Example
from workbench.text.paths import GITHUB_WORKFLOWS, GITLAB_PIPELINE, README_NAMES, SOURCE_SUFFIXES

_TITLE = "Build for AMD GPUs in CI, and check the results"
_IMAGE = "debian:13"
_TOOLS = ("ca-certificates", "git", "make", "g++", "python3-venv", "hipcc")
_LOOK_AT = (
    "Check where it installs the workbench from. Unless the project's tests, or its one program, end within minutes "
    "on a CPU, give `hipwb verify` a small input with --run: where it cannot tell, the job says so and passes."
)


class CiJob(OfferRule):
    name = "ci-job"
    title = "A CI job for AMD"
    commit_title = _TITLE
    explanation = (
        "The job builds the project with hipcc, and runs it on a model of AMD's GPUs, at 32 and at 64 lanes, beside a "
        "model of CUDA. It needs an ordinary runner, and no GPU."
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
            return None
        setup, checks = _commands(project, context)
        if pipeline:
            # A pipeline that names its stages may lack the default one.
            stage = "  stage: .post\n  needs: []\n" * bool(re.search(r"(?m)^stages:", pipeline.text))
            job = f"\namd:\n{stage}  image: {_IMAGE}\n  inherit:\n    default: false\n  script:\n"
            edit = pipeline.insert_lines(len(pipeline.text), job + _listed("    - ", [*setup, *checks]))
            fix = Fix(_TITLE, Safety.REVIEW, (edit,), look_at=_LOOK_AT)
        else:
            fix = Fix(_TITLE, Safety.REVIEW, supplies=(Supply(path, _workflow(setup, checks)),), look_at=_LOOK_AT)
        return self.finding(Location(project.main_file, 1), "no CI job builds for AMD GPUs", fix)


def _own_requirement() -> str:
    """From where this copy was installed, if that is a git repository on a server."""
    own = distribution("hip-workbench")
    origin = json.loads(own.read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and re.match(r"https://[^@]*\Z", origin["url"]):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return f"hip-workbench=={own.version}"


def _commands(project: Project, context: Context) -> tuple[list[str], list[str]]:
    sources = context.sources(context.tree.under(project.folder, SOURCE_SUFFIXES))
    keys = set(filter(None, (package_for(each.header) for source in sources for each in source.includes)))
    packages = [*_TOOLS, *["cmake"] * (project.kind == "cmake"), *sorted(PACKAGES[key][1] for key in keys)]
    options = shlex.join(["--yes", "--arch", "gfx90a", *filter(None, [project.folder])])
    setup = [
        f"apt-get update && apt-get install -y --no-install-recommends {' '.join(dict.fromkeys(packages))}",
        f"python3 -m venv /opt/hipwb && /opt/hipwb/bin/pip install {shlex.quote(_own_requirement())}",
    ]
    return setup, [
        'git config --global --add safe.directory "$PWD"',
        f"/opt/hipwb/bin/hipwb build {options}",
        # A library with no tests must not turn the maintainer's pipeline red.
        f'/opt/hipwb/bin/hipwb verify {options} || {{ test $? = 4 && echo "Not verified, for the reason above."; }}',
    ]


def _listed(opening: str, commands: list[str]) -> str:
    return "".join(f"{opening}{json.dumps(each) if re.search(': | #', each) else each}\n" for each in commands)


def _workflow(setup: list[str], checks: list[str]) -> str:
    head = "name: AMD\n\non: [push, pull_request]\n\npermissions:\n  contents: read\n\njobs:\n  amd:\n"
    runner = f"    runs-on: ubuntu-latest\n    container: {_IMAGE}\n    steps:\n"
    checkout = "      - uses: actions/checkout@v4\n        with:\n          submodules: recursive\n"
    return head + runner + _listed("      - run: ", setup) + checkout + _listed("      - run: ", checks)
