import re
from collections.abc import Callable, Iterator
from functools import partial

from workbench.cxx.functions import end_of_expression, function_holding
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Impact
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header
from workbench.rules.api.rule import Example, Rule
from workbench.toolkit.contents import PLAIN_TEXTURES

_AMD_ALIGNMENT = 256
_MEMBER = re.compile(r"\bpitchInBytes\s*=(?!=)\s*")
_BINDING = re.compile(r"\b(?:cuda|hip)BindTexture2D\s*\(|\bpitch2D\s*=\s*\{")
_SIZE = re.compile(r"\bsizeof\s*\(\s*(?:unsigned\s+)?(?:u?(char)|u?(short)|(?:u?int|float)|(double))([24])?\s*\)")
_MAX_STEPS = 4
_SOME_WIDTHS = (24, 100, 1000)
_ADVICE = (
    "Allocate with cudaMallocPitch, copy with cudaMemcpy2D, and pass the pitch that you get. Rounding up this number "
    "alone is wrong, since the rows stay packed."
)


class TexturePitch(Rule):
    name = "texture-pitch"
    title = "Textures over packed rows"
    impact = Impact.WRONG_RESULT
    keywords = ("pitchInBytes", "BindTexture2D", "pitch2D")
    explanation = (
        "A texture's rows in linear memory must start at multiples of 32 bytes on NVIDIA's GPUs, and of 256 on AMD's. "
        "With another pitch the texture is refused, or its rows are read from the wrong places."
    )
    examples = (
        Example(
            "Rows of any width",
            """
            #include <cuda_runtime.h>
            void describe(cudaResourceDesc &image, int width) {
              size_t row = sizeof(float) * width;
              image.res.pitch2D.pitchInBytes = row; // <- here
              image.res.pitch2D.pitchInBytes = (row + 31) & ~31; // <- here
            }
            """,
        ),
        Example(
            "The allocator's pitch, and rows that happen to fit",
            """
            #include <cuda_runtime.h>
            const int kWidth = 128;
            void describe(cudaResourceDesc &image, cudaResourceDesc &tile, int width) {
              size_t pitch = 0;
              (void)cudaMallocPitch(&image.res.pitch2D.devPtr, &pitch, width * sizeof(float), 8);
              image.res.pitch2D.pitchInBytes = pitch;
              tile.res.pitch2D.pitchInBytes = kWidth * sizeof(float);
              tile.res.pitch2D.pitchInBytes = (width * sizeof(float) + 511) / 512 * 512;
            }
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        if has_header(source, PLAIN_TEXTURES, context):
            return
        spans = [(each.end(), end_of_expression(source, each.end())) for each in _MEMBER.finditer(source.code)]
        spans += (each for call in _BINDING.finditer(source.code) for each in source.arguments(call.end() - 1)[-1:])
        for start, end in spans:
            text = _spelled_out(source, source.code[start:end], start)
            constants, function = context.preprocessor.constants(source), function_holding(source, start)
            pitch = constants.value(arithmetic := _SIZE.sub(_bytes_of, text), function)
            if (
                _may_not_fit(text, arithmetic, partial(constants.value, function=function))
                if pitch is None
                else pitch % _AMD_ALIGNMENT
            ):
                message = f"a pitch of {pitch} bytes is" if pitch else "the pitch of packed rows may be"
                yield self.finding(source.location(start), f"{message} no multiple of {_AMD_ALIGNMENT}", advice=_ADVICE)


def _may_not_fit(text: str, arithmetic: str, constant: Callable[[str], int | None]) -> bool:
    """Tried for a few widths. What is named after a pitch or an alignment, and is no constant, may be the GPU's."""
    unknown = [each for each in re.findall(r"[A-Za-z_]\w*", arithmetic) if constant(each) is None]
    if re.search(r"(?i)pitch|align|stride", " ".join(unknown)) or not ("sizeof" in text or re.search(r"\b\d", text)):
        return False
    pitches = [
        constant(re.sub(r"[A-Za-z_]\w*", partial(_or_width, unknown, each), arithmetic)) for each in _SOME_WIDTHS
    ]
    if None in pitches:
        return "sizeof" in text and not re.search(r"[/&%]", text)
    return any(each and each % _AMD_ALIGNMENT for each in pitches)


def _or_width(unknown: list[str], width: int, name: re.Match[str]) -> str:
    return str(width) if name[0] in unknown else name[0]


def _bytes_of(size: re.Match[str]) -> str:
    return str((1 if size[1] else 2 if size[2] else 8 if size[3] else 4) * int(size[4] or 1))


def _spelled_out(source: SourceFile, expression: str, offset: int) -> str:
    """With the last value that each variable was given. One whose address is taken may be the allocator's."""
    earlier = source.code[function.start if (function := function_holding(source, offset)) else offset : offset]

    def last_value(name: re.Match[str]) -> str:
        values = re.findall(rf"(?<![\w.>]){name[0]}\s*=(?!=)([^;,]+)", earlier)
        is_given = re.search(rf"&\s*{name[0]}\b", earlier)
        return "allocated_pitch" if is_given else f"({values[-1]})" if values else name[0]

    for _ in range(_MAX_STEPS):
        expression = re.sub(r"(?<![\w.>])[A-Za-z_]\w*", last_value, expression)
    return expression
