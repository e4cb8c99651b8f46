"""Replaces the translator that a port carries with native build lines, once those are shown to do the same."""

import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial

from workbench import jobs
from workbench.building.recording.recorder import NotRecordedError, Recording
from workbench.building.result import Outcome
from workbench.building.run import Build, BuildPlan
from workbench.buildsys.cmake.project import CMakeProject
from workbench.buildsys.differences import Aspect, Comparer
from workbench.buildsys.native import Needs, NotNativeError
from workbench.buildsys.project import Project, Vendor
from workbench.collab.decisions import Kind
from workbench.errors import WorkbenchError
from workbench.model import Style
from workbench.native import build_lines
from workbench.native.headers import Headers, Narrower
from workbench.native.library import Consumer, Library, header_only, package_texts
from workbench.rules.api.context import Context
from workbench.rules.build_files.build_difference import difference_text
from workbench.sandbox.contents import Texts
from workbench.session.committer import Committer
from workbench.session.messages import native_message
from workbench.session.tidying import has_format, tidied
from workbench.session.workspace import Workspace
from workbench.text.changes import Change
from workbench.text.paths import is_inside, is_translator, join
from workbench.toolchain.code_objects import DeviceCode
from workbench.toolkit.supplies import NAMES_HEADER
from workbench.triage.logs.reading import first_error
from workbench.vcs.baseline import changes_without_port

MAX_BUILDS = 4  # build files that carry a translator; each is built twice

_UNFORMATTED = "DisableFormat: true\nSortIncludes: false\n"


@dataclass
class _Reference:
    """One project, as it builds with the translator."""

    project: Project
    cuda: Recording
    carried: Recording
    device_code: DeviceCode
    library: Library | None = None
    has_consumer: bool = False  # a user's kernel builds against it


@dataclass
class _Trial:
    texts: dict[str, str | None]
    numbered: dict[str, str]  # what takes the place of some texts while device code is compared
    shown: list[str] = field(default_factory=list)
    recordings: dict[Vendor, Recording] = field(default_factory=dict)  # of the last project, which is the opened one


def _is_named_otherwise(project: Project) -> bool:
    """As a fragment is, or an old copy of a Makefile."""
    return posixpath.basename(project.main_file) not in project.main_files


class GoingNative:
    def __init__(self, workspace: Workspace, committer: Committer, say: Callable[[str], None]) -> None:
        self._workspace, self._committer, self._say = workspace, committer, say
        self._left_out: list[tuple[Project, str]] = []  # other build files, whose port does not build

    @cached_property
    def _context(self) -> Context:
        return Context(self._workspace.setup, self._workspace.tree)

    @property
    def is_due(self) -> bool:
        """Whether the port builds as it stands, carries a translator, and has not been tried without."""
        workspace, record = self._workspace, self._workspace.build_record
        result = record.result if record and record.kind and workspace.is_build_current else None
        is_built = result is not None and result.outcome is Outcome.BUILT and not result.on_toolkit
        return is_built and self._has_translator and not workspace.why_carried()

    @property
    def _has_translator(self) -> bool:
        return any(map(is_translator, self._workspace.tree.compat_files)) and bool(build_lines.carriers(self._context))

    def record_ahead(self, project: Project) -> None:
        """The commands that `run` will ask for. CMake configures on one core, so a build leaves room for this."""
        workspace, project = self._workspace, copy(project)  # it remembers its files, which a later fix may change
        with suppress(WorkbenchError):  # `run` meets the same error, and reports it
            cuda, carried = (workspace.observer.recording(project, workspace.setup, each) for each in Vendor)
            if workspace.configuration.settings.native and self._has_translator:
                references = [_Reference(project, cuda, carried, DeviceCode())]
                self._check_amds_commands(references, self._narrow_trial(references))

    def run(self, plan: BuildPlan) -> str:
        """Returns why the translator stays, if it does. Afterwards the latest build is of the files as they are."""
        workspace = self._workspace
        workspace.builder.check_confirmed(plan)
        if not (self.is_due and plan.project):
            raise WorkbenchError(
                "native build lines replace the translator of a Make or CMake port that has just been built"
            )
        last, why = workspace.builder.latest, ""
        try:
            is_built = self._go(plan.project, plan)
        except (NotNativeError, NotRecordedError) as error:
            why = str(error) if isinstance(error, NotNativeError) else f"a build could not be recorded, as {error}"
            workspace.keep_why_carried(why)
            self._say(f"The port keeps its translator, since {why}.")
            is_built = workspace.builder.latest is last
        if not is_built:
            self._say(f"Building again: {plan.command}")
            self._wait_for(workspace.builder.start(plan))
        return why

    def _go(self, project: Project, plan: BuildPlan) -> bool:
        """Returns whether the last trial was of exactly what is committed."""
        others = self._other_projects(project)
        references = [self._reference(project, plan)]
        if others:  # building them takes long, and is in vain if this project's commands cannot be native
            self._check_amds_commands(references, self._wide_trial(references))
        references[:0] = filter(None, (self._other_reference(each, plan) for each in others))
        self._say("Trying native build lines in place of the translator.")
        self._check_amds_commands(references, trial := self._narrow_trial(references))
        if why_not := self._why_builds_differ(references, trial, plan):
            self._say(f"With fewer headers, {why_not}. Trying with the headers as they are.")
            self._check_amds_commands(references, trial := self._wide_trial(references))
            if why_not := self._why_builds_differ(references, trial, plan):
                raise NotNativeError(why_not)
        self._commit(trial)
        self._workspace.observer.take_as_current(project, self._workspace.setup, trial.recordings)
        return not trial.numbered

    def _other_projects(self, project: Project) -> list[Project]:
        covered, others = set(build_lines.files_of(project)), []
        for each in sorted(build_lines.carriers(self._context), key=_is_named_otherwise):
            if each.main_file not in covered and _is_named_otherwise(each):
                self._left_out.append((each, "make reads it only when it is named with -f"))
            elif each.main_file not in covered:
                covered.update(build_lines.files_of(each))
                others.append(each)
        if len(others) >= MAX_BUILDS:
            raise NotNativeError(f"{len(others) + 1} builds share it, and only {MAX_BUILDS} are compared")
        return others

    def _wait_for(self, build: Build) -> Build:
        with build.cancelled_on_interrupt():
            jobs.wait_for(build.wait, build.count.progress)
        if build.outcome is Outcome.CANCELLED:
            raise WorkbenchError("the build was cancelled, and the port is as it was")
        return build

    def _built(self, project: Project, plan: BuildPlan, texts: Texts) -> str:
        """Why it does not build with those texts, if it does not."""
        build = self._wait_for(self._workspace.builder.try_out(project, plan, texts))
        return "" if build.outcome is Outcome.BUILT else first_error(build.log) or build.summary

    def _consumer(self, project: Project) -> Consumer | None:
        workspace = self._workspace
        toolchain = workspace.configuration.require_toolchain()
        return (
            Consumer(project, self._context, workspace.builder.sandbox, toolchain)
            if isinstance(project, CMakeProject)
            else None
        )

    def _reference(self, project: Project, plan: BuildPlan) -> _Reference:
        """Of the project that the sandbox holds the build of."""
        workspace = self._workspace
        cuda, carried = (workspace.observer.recording(project, workspace.setup, each) for each in Vendor)
        reference = _Reference(project, cuda, carried, workspace.builder.device_code())
        if not reference.device_code.holders:
            raise NotNativeError(f"the build of {project.main_file} links no device code that could be compared")
        if (consumer := self._consumer(project)) and ((library := consumer.library()).public or library.has_package):
            reference.library, reference.has_consumer = library, not consumer.error(library, plan.targets)
        return reference

    def _other_reference(self, project: Project, plan: BuildPlan) -> _Reference | None:
        self._say(f"Building with {project.main_file} too, which shares the translator.")
        if error := self._built(project, plan, {}):
            self._left_out.append((project, f"its port does not build here ({error})"))
            return None
        return self._reference(project, plan)

    def _narrow_trial(self, references: Sequence[_Reference]) -> _Trial:
        """With the headers cut down to what is used."""
        project = references[-1].project
        public = [path for each in references if each.library for path in each.library.public]
        folders = (each.folder for each, _ in self._left_out if not _is_named_otherwise(each))
        left_out = [each for each in folders if not is_inside(project.folder, each)]
        folder = self._context.compat.folder(project.main_file)
        headers = Narrower(self._context, folder, public or header_only(project), left_out).headers()
        return self._trial(references, headers, NAMES_HEADER)

    def _wide_trial(self, references: Sequence[_Reference]) -> _Trial:
        """With the headers as they are."""
        folder = self._context.compat.folder(references[-1].project.main_file)
        return self._trial(references, Headers(folder, {}, {}), "cuda_runtime.h")

    def _trial(self, references: Sequence[_Reference], headers: Headers, first_header: str) -> _Trial:
        context, tree = self._context, self._context.tree
        old_folder = context.compat.folder(references[-1].project.main_file)
        texts: dict[str, str | None] = dict.fromkeys(filter(is_translator, tree.under(old_folder)))
        texts |= headers.texts
        if headers.folder != old_folder:
            for path in (each for each in tree.under(old_folder) if each not in texts):
                texts |= {path: None, headers.folder + path[len(old_folder) :]: tree.text_of(path)}
        first = first_header if join(old_folder, "cuda_runtime.h") in tree.paths else ""
        for project, _ in self._left_out:
            texts |= self._unported(project)
        for each in references:
            needs = build_lines.needs_seen_in(
                each.cuda.commands, each.carried.commands, Needs(context.style, headers.folder, first), context
            )
            texts |= (own := build_lines.native_texts(each.project, needs))
            if own and isinstance(each.project, CMakeProject):
                texts |= package_texts(
                    each.project, each.library or Library({}, {}), headers.folder, own[each.project.main_file]
                )
        if has_format(tree, headers.folder) and any(
            text and path.startswith(f"{headers.folder}/") for path, text in texts.items()
        ):
            texts[join(headers.folder, ".clang-format")] = _UNFORMATTED  # `hipwb port` knows its lines by their text
        guarded = (Change(path, tree.text_of(path), texts[path]) for path in headers.numbered)
        texts |= {each.path: each.after for each in tidied(list(guarded), tree)}
        texts = {path: text for path, text in texts.items() if text != tree.text_of(path)}
        if edited := sorted(texts.keys() & self._workspace.edited_files):
            raise NotNativeError(f"{edited[0]} has edits that are not committed")
        names = [posixpath.basename(path) for path in headers.numbered]
        has_numbers = any(each.device_code.names_file(name) for each in references for name in names)
        return _Trial(texts, headers.numbered if has_numbers else {})

    def _unported(self, project: Project) -> dict[str, str]:
        """Only history knows whether an empty line beside the port's block was there before."""
        texts = build_lines.unported_texts(project)
        earlier = changes_without_port(self._workspace.repository, self._workspace.history)
        return texts | {
            each.path: each.after
            for each in earlier
            if each.after and each.after.split() == texts.get(each.path, "").split()
        }

    def _check_amds_commands(self, references: Sequence[_Reference], trial: _Trial) -> None:
        workspace, root = self._workspace, str(self._context.tree.root)
        for each in references:
            native = workspace.observer.recording(each.project, workspace.setup, Vendor.AMD, trial.texts)
            trial.recordings[Vendor.AMD] = native
            if native.stopped_at and not each.carried.stopped_at:
                raise NotNativeError(
                    f"with native lines in {each.project.main_file}, the build stops ({native.stopped_at})"
                )
            if any(command.is_nvcc for command in native.commands):
                raise NotNativeError(f"with native lines in {each.project.main_file}, the build still runs nvcc")
            build_lines.check_host_sources(each.carried.commands, native.commands, self._context)
            differences = Comparer(root, 17).differences(each.carried.commands, native.commands)
            # A folder of CUDA's to search does no harm, and the comparison with the CUDA build reports it.
            for difference in (one for one in differences if one.aspect is not Aspect.RUN_PATH):
                raise NotNativeError(f"with native lines, {difference_text(difference)}")

    def _check_nvidias_commands(self, references: Sequence[_Reference], trial: _Trial) -> None:
        workspace, root = self._workspace, str(self._context.tree.root)
        for each in references if self._context.style is Style.DUAL else ():
            cuda = workspace.observer.recording(each.project, workspace.setup, Vendor.NVIDIA, trial.texts)
            trial.recordings[Vendor.NVIDIA] = cuda
            for command in sorted(set(cuda.commands) ^ set(each.cuda.commands)):
                raise NotNativeError(f"native lines would change NVIDIA's command `{command.shown(root)[:200]}`")

    def _why_builds_differ(self, references: Sequence[_Reference], trial: _Trial, plan: BuildPlan) -> str:
        """NVIDIA's commands are checked meanwhile. Other headers would not mend those, so that check raises."""
        why = ""
        with jobs.meanwhile(partial(self._check_nvidias_commands, references, trial)) as nvidias:
            try:
                self._check_builds(references, trial, plan)
            except NotNativeError as error:
                why = str(error)
            jobs.result_of(nvidias)
        return why

    def _check_builds(self, references: Sequence[_Reference], trial: _Trial, plan: BuildPlan) -> None:
        for each in references:
            if error := self._built(each.project, plan, trial.texts | trial.numbered):
                raise NotNativeError(f"the native build with {each.project.main_file} fails ({error})")
            before, after = each.device_code.holders, self._workspace.builder.device_code().holders
            for digest in sorted(before.keys() ^ after.keys()):
                raise NotNativeError(f"the native build makes other device code in {(before | after)[digest]}")
            if each.library and (consumer := self._consumer(each.project)):
                error = consumer.error(each.library, plan.targets)
                if error and each.has_consumer:
                    raise NotNativeError(f"a user's kernel would no longer build against the library ({error})")
                how = "with only its include folder" if each.library.in_place else "once it is installed"
                trial.shown.append(
                    f"A user's kernel does not build against the library yet ({error})."
                    if error
                    else f"A user's kernel builds against the library, {how}."
                )

    def _commit(self, trial: _Trial) -> None:
        workspace, tree = self._workspace, self._context.tree
        changes = [Change(path, tree.text_of(path), text) for path, text in sorted(trial.texts.items())]
        left_out = [f"{project.main_file} stays for CUDA alone, since {why}." for project, why in self._left_out]
        remarks = list(map(workspace.redactor().prose, [*trial.shown, *left_out]))
        commit = self._committer.commit_changes(
            changes, native_message(changes, workspace.style, workspace.setup.targets, remarks)
        )
        for line in (f"{commit.id[:7]} {commit.subject}", *remarks):
            self._say(line)
        if not trial.numbered:
            workspace.builder.take_as_current()
        for project, why in self._left_out:
            workspace.analyse().wait(with_types=False)
            paths = build_lines.files_of(project)
            findings = (each for each in workspace.listed().open if each.rule in ("cmake-cuda", "makefile-nvcc"))
            own = [each for each in findings if each.fix and not each.fix.paths.isdisjoint(paths)]
            workspace.decide(Kind.REJECT, own, why)
        workspace.refresh()
