"""What GitHub's code scanning requires of SARIF."""

import json

from screens.cli.sarif import line_hashes

KERNEL = """\
#include <cuda_runtime.h>
__global__ void sum(int *cells) {
\tint value = cells[threadIdx.x];
\tfor (int step = warpSize / 2; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
\tcells[threadIdx.x / 32] = value;
}
"""


def test_the_fingerprint_is_githubs():
    """The values are those that github/codeql-action gives."""
    assert line_hashes("") == ["c129715d7a2bc9a3:1"]
    assert line_hashes("a\r\nb\r\nc\r\n\td")[:2] == ["271789c17abda88f:1", "54703d4cd895b18:1"]


def test_every_result_has_help_a_whole_region_and_distinct_related_places(make_repo):
    repo = make_repo({"a b.cu": KERNEL})
    [run] = json.loads(repo.hipwb("scan", "--quick", "--format=sarif").stdout)["runs"]
    helps = {rule["id"]: rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]}
    assert any(each["relatedLocations"] for each in run["results"])
    for result in run["results"]:
        assert helps[result["ruleId"]]
        assert result["partialFingerprints"]["primaryLocationLineHash"].endswith(":1")
        related = result["relatedLocations"]
        assert len({each.pop("id") for each in related}) == len(set(map(json.dumps, related))) == len(related)
        for place in (each["physicalLocation"] for each in (*result["locations"], *related)):
            region, uri = place["region"], place["artifactLocation"]["uri"]
            line = KERNEL.split("\n")[region["startLine"] - 1]
            assert (uri, region["endLine"], region["endColumn"]) == ("a%20b.cu", region["startLine"], len(line) + 1)
            assert line[region["startColumn"] - 1].strip()
