"""Sources, build files and settings give the same findings however they were saved."""

from pathlib import Path

import pytest

from tests.repositories import SMALL
from workbench.session.demo import samples

WAYS = {
    "crlf": lambda path, text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda path, text: b"\xef\xbb\xbf" + text.encode(),
    "latin-1 comment": lambda path, text: (
        text + ("// Größe\n" if ".c" in path[-4:] or path.endswith(".h") else "# Größe\n")
    ).encode("latin-1"),
    "tabs": lambda path, text: text.replace("\n  ", "\n\t").encode() if path.endswith(".cu") else text.encode(),
    "no last newline": lambda path, text: text.rstrip("\n").encode(),
}


def projects():
    files = {f"plain/{path}": text for path, text in SMALL.items()}
    for name in ("row-statistics", "torch-softmax"):
        found = (path for path in samples()[name].rglob("*") if path.is_file() and path.suffix not in (".md", ".pyc"))
        files |= {f"{name}/{path.relative_to(samples()[name])}": path.read_text() for path in found}
    for path in (Path(__file__).parent.parent / "verify/recorded/hazards").iterdir():
        files[f"plain/{path.name}"] = path.read_text()
    return files | {".hipwb.toml": 'ignore = ["spaced-launch"]\n'}


def summary(port):
    return sorted(
        (each.location.path, each.location.line, each.rule, each.message, each.is_safe, each.id)
        for each in port.findings()
    )


def test_every_way_gives_the_findings_of_the_clean_files(make_repo, scanned):
    clean = summary(scanned(make_repo(projects())))
    assert len({rule for _, _, rule, *_ in clean}) > 12
    for way, save in WAYS.items():
        repo = make_repo({path: save(path, text) for path, text in projects().items()}, f"saved with {way}")
        assert summary(scanned(repo)) == clean, way


@pytest.mark.parametrize(
    ("content", "cause"),
    [("x" * 2**20 + "y", "a line over the limit"), ("a\n" * 2**23 + "b", "over the limit of 16 MiB")],
    ids=["line", "file"],
)
def test_a_file_past_a_limit_is_refused_by_name(content, cause, make_repo, scanned):
    (finding,) = scanned(make_repo({"big.cu": content})).findings()
    assert cause in finding.message
