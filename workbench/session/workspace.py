"""The parts of an open port, kept in step with the repository."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from workbench import jobs
from workbench.analysis.passes import Report
from workbench.analysis.registry import RETIRED_RULES, all_rules
from workbench.analysis.scanner import Scanner
from workbench.building.builder import Builder
from workbench.building.increments import changed_files
from workbench.building.nvidia import NvidiaCheck
from workbench.building.observer import BuildComparison, Observer
from workbench.building.records import BuildRecord
from workbench.building.run import BuildPlan, Sources
from workbench.buildsys.flags import find_database, read_database
from workbench.buildsys.kinds import projects_in, scope_of
from workbench.buildsys.project import Project
from workbench.collab import proposals
from workbench.collab.decisions import Decisions, Kind, described
from workbench.collab.presence import Presence
from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.model import Finding, Impact, Style
from workbench.rules.api.context import Invocation, Setup
from workbench.rules.api.policy import Policy
from workbench.session import proposed, verified
from workbench.session.comparing import report_of
from workbench.session.compile_checks import CompileChecks
from workbench.session.configuration import Configuration
from workbench.session.costs import Costs
from workbench.session.listing import Listed, Listing, as_disputes
from workbench.session.verified import Verified
from workbench.storage import cache
from workbench.storage.cache import cache_of
from workbench.text.paths import are_nested, is_about_building
from workbench.text.redaction import Redactor, redactor_of
from workbench.text.tree import Stamp, stamp_of
from workbench.vcs import branch, journal
from workbench.vcs.baseline import changes_without_port
from workbench.vcs.history import History
from workbench.vcs.repository import Repository

_SECONDS_FOR_A_SAVE = 0.5  # for so long, a saved file has the processors to itself

NEWS_FILE = "news"
_NVIDIA_FILE = "nvidia"
_CARRIED_FILE = "why-carried"
_NO_FINDINGS = Report()


class Workspace:
    def __init__(self, path: Path, options: Mapping[str, object]) -> None:
        self.repository = repository = Repository(path)
        self.recovery = journal.recover(repository)  # what became of a commit that was cut short
        self.configuration = configuration = Configuration(repository.root, options)
        self.is_branch_given = bool(options.get("branch"))
        self._check_settings()
        self.on_change: Callable[[], None] = lambda: None
        self.tree = Tree(repository.root, repository.tracked_files())
        self.scope = scope_of(self.tree, repository.opened_folder)
        self.history = History(repository)
        self.decisions = Decisions(repository)
        self.presence = Presence(repository.shared_folder / "people", repository.user(), self.scope)
        self.builder = Builder(
            repository,
            lambda: configuration.settings,
            configuration.require_toolchain,
            lambda: self.setup,
            self.changed,
        )
        configuration.last_targets = record.targets if (record := self.build_record) else ()
        self.observer = Observer(
            repository,
            lambda: configuration.settings,
            self.builder.sandboxes,
            lambda: changes_without_port(repository, self.history),
        )
        self.compile_checks = CompileChecks(lambda: self.setup, self.builder.sandboxes, self.changed)
        self.costs = Costs(self.builder, lambda: self.setup, lambda: self.tree)
        self.comparison: BuildComparison | None = None  # of the build files as they are
        self._differences = self._proposed = Report()
        self.proposals_folder = repository.shared_folder / "patches"
        self.verified: Verified | None = None  # of the files as they are
        self._stored_verdict: tuple[Stamp, Verified | None] = None, None
        self.scanner: Scanner | None = None
        self.lock = threading.RLock()
        self._listing = Listing()
        self._built: tuple[BuildRecord | None, bool] | None = (
            None  # a build, and whether it is of the files as they are
        )
        self._read_repository()

    def _check_settings(self) -> None:
        settings = self.configuration.settings
        if settings.branch:
            branch.check_branch_name(self.repository, settings.branch)
        if settings.ignore and (unknown := set(settings.ignore) - all_rules().keys() - RETIRED_RULES):
            raise WorkbenchError(
                f"the ignore setting names {min(unknown)}, which is not a rule: `hipwb scan` shows rules' names"
            )

    def close(self) -> None:
        self.builder.close()
        self.compile_checks.close()
        if self.scanner:
            self.scanner.close()

    def changed(self) -> None:
        self.on_change()

    def _read_repository(self) -> None:
        """All that git, and other programs, may have changed."""
        repository, settings = self.repository, self.configuration.settings
        self.tree = self.tree.with_paths(repository.tracked_files())
        self.current_branch = repository.branch()
        self.decisions = self.decisions.current()
        self.history.catch_up()
        given = settings.branch if self.is_branch_given else None
        self.branch_name = given or branch.port_branch(repository, self.history, settings.branch)
        begun_in = (commit.style for commit in self.history.commits if commit.style and not commit.is_reverted)
        self.style = settings.style or next(begun_in, Style.DUAL)
        database = find_database(repository.root, self.scope, settings.compile_commands)
        flags = read_database(database, repository.root) if database else {}
        if not settings.compile_commands and (recorded := self.observer.flags(self.scope)):
            flags = {**flags, **recorded}
        policy = Policy.from_settings(settings, self.scope, repository.submodules())
        self.projects = projects_in(self.tree, self.scope, settings.build_system)
        is_torch = {project.kind for project in self.projects} == {"torch"}
        self._read_verdict()
        self._setup = Setup(
            repository.root,
            self.tree.paths,
            self.scope,
            self.style,
            (),
            None,
            flags,
            policy,
            is_torch,
            self._verified_with(),
            settings.build_system,
        )
        self._read_comparison()
        self.costs.refresh()
        self._read_proposals()
        self._built = None

    @cached_property
    def edited_files(self) -> set[str]:
        """A scan does not ask for these, which git may have to read every file for. `refresh` renews them."""
        return self.repository.edited_files()

    def is_same_as_now(self, sources: Sources) -> bool:
        """For building and running: a README or a CI job may differ."""
        changed = changed_files(self.repository, sources, self.sources())
        return changed is not None and all(map(is_about_building, changed))

    @property
    def build_record(self) -> BuildRecord | None:
        """Not that of another project in this repository."""
        record = self.builder.record
        return record if record and are_nested(record.sources.folder, self.scope) else None

    @property
    def is_build_current(self) -> bool:
        record = self.build_record
        if (known := self._built) is None or known[0] != record:
            known = self._built = (
                record,
                record is not None and not record.is_trial and self.is_same_as_now(record.sources),
            )
        return known[1]

    def adopt_last_build(self) -> None:
        """Its targets and options, where none are given. What is said of that build then holds in every front end."""
        settings = self.configuration.settings
        if (record := self.build_record) and record.targets:
            options = settings.build_options or record.options
            self.configuration.settings = replace(
                settings.with_build_options(options), arch=settings.arch or record.targets
            )

    def adopt_last_run(self) -> None:
        settings, last = self.configuration.settings, self._stored_verdict[1]
        if last and last.sources.folder == self.scope and not settings.run_command:
            criteria = {name: getattr(settings, name) or value for name, value in vars(last.verdict.criteria).items()}
            self.configuration.settings = replace(settings, run_command=last.invocation.run_command, **criteria)

    def build_recipe(self, targets: Sequence[str], options: Sequence[str]) -> str:
        """The commands with which anybody builds the port, without the workbench."""
        if not self.projects:
            return ""
        self.projects[0].options = options
        return self.projects[0].instructions(targets, self.style)

    def redactor(self) -> Redactor:
        stored = self._stored_verdict[1]
        options = (
            *self.configuration.settings.build_options,
            *(stored.invocation.configure_options if stored else ()),
        )
        return redactor_of(self.tree, self.scope, options)

    def sources(self) -> Sources:
        return Sources.now(self.repository, self.tree, self.scope)

    def _read_verdict(self) -> None:
        folder = cache_of(self.repository.root)
        stamp = stamp_of(str(folder / verified.FILE_NAME))
        if stamp != self._stored_verdict[0]:  # another app may have verified
            self._stored_verdict = stamp, Verified.load(folder)
        latest = self._stored_verdict[1] or self.verified
        self.verified = (
            latest if latest and latest.sources.folder == self.scope and self.is_same_as_now(latest.sources) else None
        )

    def _verified_with(self) -> Invocation:
        """It outlasts a change to the files, as the verdict does not."""
        latest = self._stored_verdict[1]
        is_same = latest and latest.sources.folder == self.scope and latest.verdict.is_same
        if latest and is_same:
            return replace(latest.invocation, is_verified=True)
        return Invocation(self.configuration.settings.build_options)

    def keep_verdict(self, latest: Verified | None) -> None:
        with self.lock:
            if latest:
                latest.store(self.builder.cache_folder)
            else:
                (self.builder.cache_folder / verified.FILE_NAME).unlink(missing_ok=True)
            self._stored_verdict = stamp_of(str(cache_of(self.repository.root) / verified.FILE_NAME)), latest
            self.verified = latest if latest and self.is_same_as_now(latest.sources) else None
            if latest and self._verified_with() != self._setup.verified_with:
                self.refresh()
        self._tell_other_apps()
        self.changed()

    def _tell_other_apps(self) -> None:
        """That the cache has a new verdict or recording: they watch only the repository."""
        with suppress(OSError):
            (file := self.repository.shared_folder / NEWS_FILE).unlink(missing_ok=True)  # it may be another account's
            file.touch()

    def tell_of_news(self) -> None:
        """In the cache: to this app and to others."""
        self._tell_other_apps()
        self.refresh()

    def _read_proposals(self) -> None:
        self.proposals = proposals.read_all(self.proposals_folder)
        report = proposed.report_of(self.proposals, self.tree, self.sources()) if self.proposals else _NO_FINDINGS
        self._proposed = self._proposed if report == self._proposed else report

    def _read_comparison(self) -> None:
        comparison = self.observer.known_comparison(self.setup, self.tree)
        if comparison is not self.comparison:
            self.comparison, self._differences = comparison, Report()
            if comparison and self.projects:
                self._differences = report_of(comparison, self.projects[0], self.setup, self.tree)

    def learn_flags(self, plan: BuildPlan) -> None:
        self.builder.check_confirmed(plan)
        if plan.project:
            self.observer.learn_flags(plan.project, self.setup)
            self.tell_of_news()

    def check_nvidia(self, plan: BuildPlan, on_line: Callable[[str], None]) -> NvidiaCheck:
        self.builder.check_confirmed(plan)
        sources, check = self.sources(), self.observer.check_nvidia(plan, self.setup, on_line)
        cache.store(self.builder.cache_folder / _NVIDIA_FILE, cache.key_of(self.scope), [(sources, check)])
        return check

    def nvidia_check(self) -> NvidiaCheck | None:
        """The last one, if it is of the files as they are."""
        stored = cache.load(self.builder.cache_folder / _NVIDIA_FILE, cache.key_of(self.scope))
        return next((check for sources, check in stored if self.is_same_as_now(sources)), None)

    def keep_why_carried(self, why: str) -> None:
        cache.store(
            self.builder.cache_folder / _CARRIED_FILE, cache.key_of(self.setup.options), [(self.sources(), why)]
        )

    def why_carried(self) -> str:
        """What kept the files, as they are, from getting native build lines. Empty where that was not tried."""
        stored = cache.load(self.builder.cache_folder / _CARRIED_FILE, cache.key_of(self.setup.options))
        return next((why for sources, why in stored if self.is_same_as_now(sources)), "")

    def compare_builds(self, plan: BuildPlan) -> BuildComparison:
        self.builder.check_confirmed(plan)
        comparison = self.observer.compare(plan.project, self.setup, self.tree)
        self.tell_of_news()
        return comparison

    @property
    def setup(self) -> Setup:
        """The same object for as long as nothing changes, so that workers keep what they have worked out."""
        targets, toolchain = self.configuration.targets, self.configuration.toolchain
        if self._setup.targets != targets or self._setup.toolchain is not toolchain:
            self._setup = replace(self._setup, targets=targets, toolchain=toolchain)
        return self._setup

    def analyse(self, *, quick: bool = False) -> Scanner:
        self.configuration.probe()
        with self.lock:
            if self.scanner:
                self.refresh()
            else:
                self._read_comparison()
                scanner = Scanner(self.setup, self.tree, self.changed, quick=quick)
                scanner.update(self.setup, self.tree)
                self.scanner = scanner
                self.changed()
            scanner = self.scanner
        all_rules()  # listing the findings needs them, and the workers need not wait for that import
        return scanner

    def refresh(self) -> None:
        with self.lock, jobs.meanwhile(self.repository.edited_files) as edited:
            self._read_repository()
            self.edited_files = edited.result()
            if self.scanner:
                self.scanner.update(self.setup, self.tree)
        if self.builder.latest:  # libclang may take seconds, which no other job should wait for
            jobs.finish_even_if_cancelled(self.builder.latest.problems.refresh, self.changed)
        self.changed()

    def take_in(self, saved: Collection[str]) -> None:
        paths = {path.removeprefix(f"{self.repository.root}/") for path in saved}
        with self.lock:
            is_started = self.scanner is not None and self.scanner.take_in(paths)
        if self.scanner and is_started:
            self.scanner.wait(_SECONDS_FOR_A_SAVE)
        self.refresh()

    def turn_to(self, project: Project) -> None:
        with self.lock:
            if self.scanner:
                self.scanner.close()
            self.scope, self.scanner = project.folder, None
            self.configuration.settings = replace(self.configuration.settings, build_system=project.kind)
            self._read_repository()
        self.analyse()

    def can_resume(self) -> bool:
        return self.current_branch is not None and branch.port_is_ahead(self.repository, self.branch_name)

    def resume(self) -> None:
        with self.lock:
            self.repository.check_ready_to_commit()
            branch.switch_to(self.repository, self.branch_name)
            self.refresh()

    def listed(self) -> Listed:
        of_run = latest.report if (latest := self.verified) else _NO_FINDINGS
        of_builds = self._differences, self.costs.report, self._proposed
        listed = self._listing.of(self.scanner, of_builds, of_run, self.tree, self.decisions.rejected)
        return self.compile_checks.corrected_list(listed)

    def hazards(self) -> list[Finding]:
        return list(takewhile(lambda finding: finding.impact is Impact.WRONG_RESULT, self.listed().open))

    def disputes(self) -> list[Finding]:
        return as_disputes(self.decisions.disputed, self.listed().unfixed) if self.decisions.disputed else []

    def problems(self) -> list[Finding]:
        return self.compile_checks.all_corrected(self.builder.latest.problems.findings) if self.builder.latest else []

    def find(self, id_prefix: str) -> Finding:
        found = [finding for finding in self.listed().unfixed if finding.id.startswith(id_prefix)]
        found = found or [each for each in self.disputes() if each.id.startswith(id_prefix)]
        if not found and self.builder.latest is None:
            self.builder.recall()
        found += (problem for problem in self.problems() if problem.id.startswith(id_prefix))
        if len(found) != 1 or not id_prefix:
            cause = "several findings have" if found else "no open finding has"
            raise WorkbenchError(f"{cause} the id {id_prefix!r}: `hipwb scan` lists the ids")
        return found[0]

    def decide(self, kind: Kind, findings: Sequence[Finding], text: str = "") -> None:
        with self.lock:
            about = described(findings)
            self.decisions = self.decisions.with_record(kind, [finding.id for finding in findings], text, about)
        self.changed()
