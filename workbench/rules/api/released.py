"""The spellings of release 0.1, which rules that were written for it still use."""

from operator import attrgetter
from typing import ClassVar

from workbench.cxx.conditions import branches_around, branches_of, is_unconditional
from workbench.rules.api.stage import Stage

# The `order` at which each stage begins. A stage that is added later needs none.
_ORDER_OF = {
    Stage.ASSEMBLY: 4,
    Stage.WARP_WIDTH: 5,
    Stage.LOCKSTEP: 7,
    Stage.MACROS: 8,
    Stage.HEADERS: 10,
    Stage.COMPILE_COMMAND: 14,
    Stage.NAMES: 30,
    Stage.HIDDEN_NAMES: 33,
    Stage.ROCM_VERSION: 35,
    Stage.SPECIFIC_ERRORS: 40,
    Stage.GENERAL: 50,
    Stage.UNSUPPORTED: 52,
    Stage.FALLBACK: 70,
    Stage.BUILD_FILES: 90,
}
_RENAMED = {"clues": "keywords", "spoils_the_file": "cascades"}


class ReleasedRule:
    """A subclass may set an attribute by either of its names, and can then be read by both."""

    stage: ClassVar[Stage]
    order: ClassVar[int]
    clues: ClassVar[tuple[str, ...]]
    spoils_the_file: ClassVar[bool]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = dict(vars(cls))
        for old, new in _RENAMED.items():
            if new in own:
                setattr(cls, old, own[new])
            elif old in own:
                setattr(cls, new, own[old])
        if "stage" in own:
            cls.order = _ORDER_OF.get(cls.stage, _ORDER_OF[Stage.GENERAL])
        elif "order" in own:
            begun = [stage for stage, order in _ORDER_OF.items() if order <= cls.order]
            cls.stage = begun[-1] if begun else next(iter(Stage))


class ReleasedContext:
    """Each leads to the part of `Context` that has the job."""

    afresh = property(attrgetter("for_new_job"))
    home_of = property(attrgetter("build_files.project_folder"))
    compat_folder = property(attrgetter("compat.folder"))
    renames_in_place = property(attrgetter("compat.renames_in_place"))
    has_stand_ins = property(attrgetter("compat.has_stand_ins"))
    has_name = property(attrgetter("installed.has_name"))
    has_header = property(attrgetter("installed.has_header"))
    is_installed = property(attrgetter("installed.has_library"))
    can_use = property(attrgetter("installed.can_use"))
    names = property(attrgetter("cuda.catalog"))
    cuda_names = property(attrgetter("cuda.uses"))
    on_amd = property(attrgetter("preprocessor.amd_macros"))
    is_nvidia_only = property(attrgetter("preprocessor.is_nvidia_only"))
    is_dead_on_amd = property(attrgetter("preprocessor.is_dead_on_amd"))
    outside_includes = property(attrgetter("preprocessor.outside_includes"))
    branches = staticmethod(branches_of)
    branches_around = staticmethod(branches_around)
    is_unconditional = staticmethod(is_unconditional)
