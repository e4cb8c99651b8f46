# Wraps the compiler that its first argument names: records the command, and makes dummy products.
compiler=$1
shift
case ${compiler##*/} in ccache | sccache | distcc) compiler=$1 && shift ;; esac

# A port's driver translates the command, and then starts a compiler itself.
found=$(command -v "$compiler")
case $found in hip_compat/* | */hip_compat/*) exec /bin/sh "$found" "$@" ;; esac

inputs= output= dependencies= suffix= is_question= previous=
for word; do
  case $previous:$word in
    -o:* | --output-file:*) output=$word ;;
    -MF:*) dependencies=$word ;;
    -MT:* | -MQ:* | -I:* | -L:* | -D:* | -x:* | -isystem:* | -include:* | -Xlinker:* | -Xcompiler:* | -ccbin:*) ;;
    *:-o?*) output=${word#-o} ;;
    *:-c | *:-dc | *:--compile | *:--device-c) suffix=o ;;
    *:-S) suffix=s ;;
    *:-ptx | *:--ptx | *:-cubin | *:--cubin | *:-fatbin | *:--fatbin) suffix=${word##*-} ;;
    *:-M | *:-MM) suffix=none ;;
    *:-E | *:- | *:/dev/null | *:conftest.*) is_question=1 ;;
    *:-*) ;;
    *) inputs=1 ;;
  esac
  previous=$word
done
case $PWD:$output in *CMakeTmp* | *CMakeScratch* | *CompilerId* | *:/dev/null) is_question=1 ;; esac

# What the build asks of a compiler, rather than has it make, is for the real one to answer.
if [ "$is_question" ] || [ ! "$inputs" ]; then
  if (unset HIPWB_PRETEND_NVCC && /bin/sh -c 'command -v "$0"' "$compiler" > /dev/null); then
    exec env -u HIPWB_WRAPPER -u HIPWB_PRETEND_NVCC -u LD_PRELOAD "$compiler" "$@"
  fi
  printf '%s\n' 'nvcc: NVIDIA (R) Cuda compiler driver' 'Cuda compilation tools, release 12.4, V12.4.0'
  exit 0
fi

# The sandbox refuses a product that lies outside. What is linked is a real program, which strip and objcopy accept.
make_product() {
  { if [ "$2" ]; then cat "$HIPWB_SCRATCH/idle"; else echo '#!/bin/sh'; fi > "$1" && chmod +x -- "$1"; } 2> /dev/null || :
}

[ "$suffix" = none ] || printf '%s\0' "$PWD" "$compiler" "$@" > "$(mktemp "$HIPWB_SCRATCH/commands/XXXXXXXXXX")"
[ ! "$dependencies" ] || make_product "$dependencies"
if [ ! "$suffix" ]; then
  make_product "${output:-a.out}" linked
elif [ "$output" ]; then
  make_product "$output"
elif [ "$suffix" != none ]; then
  for word; do
    name=${word##*/}
    case $word in -*) ;; *.cu | *.hip | *.c | *.cc | *.cpp | *.cxx | *.C) make_product "${name%.*}.$suffix" ;; esac
  done
fi
