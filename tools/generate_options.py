"""Copies the table of nvcc's options into the two translators that a port carries."""

import re
from pathlib import Path

from workbench.catalog.nvcc_options import ALL_DROPPED, REFUSED, RENAMED, names_in
from workbench.compat.supplies import HEADERS


def generated() -> dict[Path, str]:
    alone, with_value = ("|".join(names_in(ALL_DROPPED, with_value=each)) for each in (False, True))
    renamed = {name.rstrip("="): short for name, short in RENAMED.items()}
    values = {
        "make/nvcc.sh": {
            "dropped=": f"'{alone}'",
            "dropped_with_value=": f"'{with_value}'",
            "refused=": f"'{'|'.join(REFUSED.replace('=', '').split())}'",
            "declare -A renamed=": f"({' '.join(map('[{}]={}'.format, renamed, renamed.values()))})",
        },
        "cmake/flags.cmake": {
            "set(HIP_COMPAT_DROPPED_FLAGS ": f'"{alone}")',
            "set(HIP_COMPAT_DROPPED_FLAGS_WITH_VALUE ": f'"{with_value}")',
            "set(HIP_COMPAT_RENAMED_FLAGS ": f'"{"".join(map(" {}:{}".format, renamed, renamed.values()))}")',
        },
    }
    texts = {}
    for name, lines in values.items():
        text = (file := HEADERS.parent / name).read_text()
        for start, value in lines.items():
            text = re.sub(rf"(?m)^{re.escape(start)}.*", start + value, text)
        texts[file] = text
    return texts


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content)
