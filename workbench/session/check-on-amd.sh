#!/bin/sh
# Usage: sh check-on-amd.sh [TARGET]
# Builds for this machine's AMD GPU, runs one command, and compares the results with those of the CUDA code. Those were
# recorded in an emulator, on a CPU. A line that starts with ? below varied there, and is not compared.
set -e
cd "$(dirname "$0")"
HIP_ARCH=${1:-$(rocm_agent_enumerator | grep -v gfx000 | head -n 1)}
: "${HIP_ARCH:?no AMD GPU is here: name a target}"
@BUILD@

output=$(mktemp) status=0 differs=
trap 'rm -f "$output" "$output.lines"' EXIT
sh -c @COMMAND@ < /dev/null > "$output" 2>&1 || status=$?
[ $status = @STATUS@ ] || { echo "The exit status is $status, and not @STATUS@." && differs=1; }
@FILES@tr -d '\r' < "$output" | @ORDER@ > "$output.lines"
awk -v file="$output.lines" -v tolerance=@TOLERANCE@ -v count=@COUNT@ '
  function size(x) { return x < 0 ? -x : x }
  function is_near(a, b,    number, x, y) {
    number = "-?[0-9]+[.]?[0-9]*([eE][-+]?[0-9]+)?"
    while (match(a, number)) {
      before = substr(a, 1, RSTART - 1); x = substr(a, RSTART, RLENGTH); a = substr(a, RSTART + RLENGTH)
      if (!match(b, number) || substr(b, 1, RSTART - 1) != before) return 0
      y = substr(b, RSTART, RLENGTH); b = substr(b, RSTART + RLENGTH)
      if (x "" != y "" && (x y !~ /[.eE]/ || size(x - y) > tolerance * (size(x) > size(y) ? size(x) : size(y)))) return 0
    }
    return a "" == b ""
  }
  { if ((getline line < file) > 0) seen++; else line = "" }
  /^=/ && !is_near(substr($0, 2), line) { print "Line " NR " is: " line; print "    and not: " substr($0, 2); failed = 1 }
  END {
    while ((getline line < file) > 0) seen++
    if (seen != count) { print "It prints " seen + 0 " lines, and not " count "."; failed = 1 }
    exit failed
  }' << 'END' || differs=1
@LINES@END
[ ! "$differs" ] || { echo "Differs on $HIP_ARCH." && exit 1; }
echo "The compared results are the same on $HIP_ARCH."
