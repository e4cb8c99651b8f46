import json
import re
import shlex
from dataclasses import replace
from functools import cache

from workbench.buildsys.project import Project
from workbench.catalog.dependencies import dependency_named
from workbench.catalog.headers import PACKAGES, package_for
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Location, Safety, Supply
from workbench.rules.api.context import DEFAULT_TARGET, Context
from workbench.rules.api.offer_rule import PORTED_MAKEFILE, OfferRule, readme_of
from workbench.rules.api.pipelines import Job, github_workflow, gitlab_job
from workbench.rules.api.rule import Example
from workbench.text.paths import GITHUB_WORKFLOWS, GITLAB_PIPELINE, SOURCE_SUFFIXES
from workbench.text.redaction import redactor_of

_TITLE = "Compile for AMD GPUs in CI"
_VERIFY_TITLE = "Check the AMD build's results in CI, on a CPU"
_TOOLS = ("ca-certificates", "git", "make", "g++", "hipcc")
_OPENMP = "libomp-17-dev"  # for the image's hipcc
_VARIABLE = "HIPWB_SOURCE"
_SET_VARIABLE = f"The job is skipped until the CI variable {_VARIABLE} has the workbench's git URL, as git+https://…. "
_LOOK_AT_INPUT = (
    "Its command must end within minutes on a CPU, and read only files in the repository. Where `hipwb verify` cannot "
    "tell, the job fails."
)
_INSTALLED_BY_APT = re.compile(r"\bapt(?:-get)? .*?\binstall\b((?:\\\r?\n|[^\n;&|#`])*)")
_IS_FOR_BUILDING = re.compile(
    r"(?!.*(?:cuda|nvidia|nccl|cudnn|cublas|libomp|stdc))(?:[a-z][a-z\d.+-]*-dev|pkg-config|ninja-build)"
)
_NAMED_IN_BUILD_FILES = re.compile(r"(?im)^[^#\n]*find_package\s*\(\s*(\w+)|(?<![\w-])-[lf](\w+)")


class CiJob(OfferRule):
    name = "ci-job"
    title = "A CI job for AMD"
    commit_title = "Add CI jobs for AMD GPUs"
    explanation = (
        "The job compiles the project for an AMD GPU in a Debian container, on an ordinary runner. It needs no GPU, no "
        "variable and no workbench, so it also runs for pull requests from forks.\n\n"
        "A second job is optional. It installs HIP Workbench, and emulates the results at 32 and at 64 lanes."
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
        tree, place = context.tree, Location(project.main_file, 1)
        pipeline = tree.get(GITLAB_PIPELINE) if GITLAB_PIPELINE in tree.paths else None
        files = list(filter(None, [pipeline, *map(tree.get, tree.under(GITHUB_WORKFLOWS))]))
        if not (files or readme_of("", context)) or any("hipwb verify" in each.text for each in files):
            return None
        packages = _packages(project, files, context)
        verifying = _verifying_job(project, packages, context)
        if any(re.search(r"USE_HIP|HIP_ARCH", each.text) for each in files) or _workflow_path("amd") in tree.paths:
            is_due = context.verified_with.is_verified and _workflow_path(verifying.name) not in tree.paths
            fix = _fix(_VERIFY_TITLE, pipeline, verifying)
            return self.finding(place, "no CI job runs what was verified", fix) if is_due else None
        compiling = _compiling_job(project, packages, context)
        both = _fix(f"{_TITLE}, and check the results", pipeline, compiling, verifying)
        return self.finding(
            place, "no CI job builds for AMD GPUs", _fix(_TITLE, pipeline, compiling), alternatives=[both]
        )


def _workflow_path(name: str) -> str:
    return f"{GITHUB_WORKFLOWS}/{name}.yml"


def _fix(title: str, pipeline: SourceFile | None, *jobs: Job) -> Fix:
    fix = Fix(title, Safety.REVIEW, look_at=" ".join(each.look_at for each in jobs))
    if pipeline:
        text = "".join(f"\n{gitlab_job(each, pipeline.text)}" for each in jobs)
        return replace(fix, edits=(pipeline.insert_lines(len(pipeline.text), text),))
    return replace(fix, supplies=tuple(Supply(_workflow_path(each.name), github_workflow(each)) for each in jobs))


def _packages(project: Project, ci_files: list[SourceFile], context: Context) -> list[str]:
    """ROCm's, those that the build and the sources name, and those that the project tells others to install."""
    sources = context.sources(context.tree.under(project.folder, SOURCE_SUFFIXES))
    headers = {each.header for source in sources for each in context.preprocessor.outside_includes(source)}
    rocm = (PACKAGES[key][1] for key in filter(None, map(package_for, headers)))
    texts = (each.text for each in context.build_files.nearest(None) if each.kind == project.kind)
    named = {package or library for text in texts for package, library in _NAMED_IN_BUILD_FILES.findall(text)}
    known = (each.package for each in filter(None, map(dependency_named, headers | named)))
    own = [name for each in known for name in ([_OPENMP] if "libomp" in each else each.split(" and "))]
    told = filter(
        None,
        [*ci_files, readme_of(project.folder, context), *context.sources(context.tree.by_name.get("Dockerfile", []))],
    )
    words = (word for each in told for line in _INSTALLED_BY_APT.findall(each.text) for word in line.split())
    return [
        *_TOOLS,
        *["cmake"] * (project.kind == "cmake"),
        *sorted({*rocm, *own, *filter(_IS_FOR_BUILDING.fullmatch, words)}),
    ]


def _compiling_job(project: Project, packages: list[str], context: Context) -> Job:
    """A fork gets no secret, so an option that is local to this machine is left out."""
    given = context.verified_with.configure_options
    redactor = redactor_of(context.tree, project.folder, given)
    local = [each for each in given if redactor.is_private(f"-D{each}")]
    project.options = [redactor.relative(each) for each in given if each not in local]
    commands = _as_text(project.instructions([DEFAULT_TARGET], context.style)).split("\n")
    change_folder = [f"cd {_quoted(f'./{project.folder}')}"] * bool(project.folder)
    left_out = "".join(
        f" The option {each.partition('=')[0]} is local to this machine, and is left out." for each in local
    )
    return Job("amd", packages, [" && ".join([*change_folder, *commands])], f"Check the list of packages.{left_out}")


@cache
def _own_requirement() -> str | None:
    """None for a copy from a folder or a file: on an index, its name may be a stranger's."""
    from importlib.metadata import distribution  # slow to import, and every scan loads this rule

    own = distribution("hip-workbench")
    origin = json.loads(own.read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and re.match(r"https://[^@]*\Z", origin["url"]):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return None if origin else f"hip-workbench=={own.version}"


def _as_text(command: str) -> str:
    """For what stands in single quotes. GitHub and GitLab expand their own expressions before a shell sees those."""
    return re.sub(r"\$(?=\{\{|\[\[)", "$''", command)


def _quoted(word: str) -> str:
    return _as_text(shlex.quote(word))


def _verifying_job(project: Project, packages: list[str], context: Context) -> Job:
    """CI secrets stand in its command for what is local."""
    given = context.verified_with
    redactor, secrets = redactor_of(context.tree, project.folder, given.configure_options), list[str]()

    def public(text: str, variable: str, kept: str = "") -> str:
        if not redactor.is_private(kept + text):
            return _quoted(redactor.relative(kept + text))
        secrets.append(name := re.sub(r"\W", "_", variable).upper())
        return f'{_quoted(kept) * bool(kept)}"${{{name}:?}}"'

    parts = (each.partition("=") for each in given.configure_options)
    definitions = [
        public(value, name.partition(":")[0], f"-D{name}=") if is_set else f"--target {name}"
        for name, is_set, value in parts
    ]
    options = " ".join([f"--yes --arch {DEFAULT_TARGET}", *definitions, *map(_quoted, filter(None, [project.folder]))])
    words = [*["--run", given.run_command or ""] * bool(given.run_command), *given.criteria]
    pairs = zip(words[::2], words[1::2], strict=True)
    options += "".join(f" {option} {public(value, f'HIPWB_VERIFY{option[1:]}')}" for option, value in pairs)
    own = _own_requirement()
    requirement = shlex.quote(own) if own else f'"${_VARIABLE}"'
    commands = [
        f"python3 -m venv /opt/hipwb && /opt/hipwb/bin/pip install {requirement}",
        'git config --global --add safe.directory "$PWD"',
        f"/opt/hipwb/bin/hipwb verify {options} < /dev/null",
    ]
    to_set = f"What is local to this machine is left out: set {', '.join(secrets)} among the CI's secrets. "
    look_at = _SET_VARIABLE * (own is None) + to_set * bool(secrets) + _LOOK_AT_INPUT
    variable = "" if own else _VARIABLE
    return Job(
        "amd-verify", [*packages, "python3-venv"], commands, look_at, True, variable, tuple(dict.fromkeys(secrets))
    )
