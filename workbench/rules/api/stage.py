"""Which rule goes first: its fixes are committed earlier, and it is asked earlier about a build's error."""

from enum import Enum, auto


class Stage(Enum):
    """In their order. Within one, rules go by name, unless one says that it comes `after` another."""

    ASSEMBLY = auto()  # what takes its place may need any other rule
    WARP_WIDTH = auto()  # while the files can still be told to be CUDA
    LOCKSTEP = auto()  # code that needs its lanes to run independently
    MACROS = auto()  # they decide which code the later stages see
    HEADERS = auto()  # a missing one hides all other errors
    COMPILE_COMMAND = auto()  # a file that is compiled in the wrong way has errors of every later kind
    NAMES = auto()
    HIDDEN_NAMES = auto()  # those that only the preprocessor sees
    ROCM_VERSION = auto()  # these errors read like later ones, but the code was right for another release
    SPECIFIC_ERRORS = auto()  # special cases of errors that a later rule would claim
    GENERAL = auto()
    UNSUPPORTED = auto()  # what the toolchain lacks, once no rule can supply it
    FALLBACK = auto()  # advice for whole classes of error
    BUILD_FILES = auto()  # late, so that the commit that turns the AMD build on finds the sources ported
    HANDING_OVER = auto()  # what tells others of that build
