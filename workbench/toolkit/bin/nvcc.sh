# The part of `translate` that knows nvcc's options.
action=link output= output_folder= standard=17 level= is_debugged= is_all_cuda= is_run=
flags=() gpu_flags=() others=() run_arguments=()

dropped='Wno-deprecated-gpu-targets|dlink-time-opt|dlto|lto|gen-opt-lto|extra-device-vectorization|restrict|jobserver|extensible-whole-program|ewp|no-compress|relocatable-ptx|reloc-ptx|keep-device-functions|no-device-link|nodlink|augment-host-linker-script|aug-hls|allow-unsupported-compiler|dont-use-profile|noprof|resource-usage|res-usage|source-in-ptx|src-in-ptx|keep|save-temps|objdir-as-tempdir|objtemp|verbose|display-error-number|err-no|no-display-error-number|no-err-no|Wdefault-stream-launch|Wmissing-launch-bounds|Wext-lambda-captures-this|expt-relaxed-constexpr|extended-lambda|expt-extended-lambda|forward-unknown-opts|link|forward-unknown-to-host-compiler|forward-unknown-to-host-linker|no-host-device-initializer-list|nohdinitlist|no-host-device-move-forward|nohdmoveforward|use-local-env|force-cl-env-setup|no-align-double'
dropped_with_value='gpu-architecture|arch|gpu-code|code|generate-code|gencode|ptxas-options|Xptxas|nvlink-options|Xnvlink|archive-options|Xarchive|Xcudafe|Xcicc|Xfatbin|maxrregcount|dopt|Ofast-compile|Ofc|split-compile|split-compile-extended|jump-table-density|jtd|entries|e|threads|t|compress-mode|frandom-seed|device-stack-protector|sanitize|static-global-template-stub|device-entity-has-hidden-visibility|host-linker-script|hls|compiler-bindir|ccbin|archiver-binary|arbin|cudart|cudadevrt|libdevice-directory|ldir|target-directory|target-dir|optimization-info|opt-info|keep-dir|time|fdevice-time-trace|diag-error|diag-suppress|diag-warn|brief-diagnostics|brief-diag|input-drive-prefix|idp|dependency-drive-prefix|ddp|drive-prefix|dp|qpp-config'
refused='cuda|optix-ir|ltoir|dryrun|clean-targets|clean|fdevice-syntax-only|compile-as-tools-patch|astoolspatch'
declare -A for_kernels=(["use_fast_math="]="-fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt -fcuda-approx-transcendentals" ["ftz=true"]="-fgpu-flush-denormals-to-zero" ["ftz=false"]="-fno-gpu-flush-denormals-to-zero" ["prec-div=true"]="-fhip-fp32-correctly-rounded-divide-sqrt" ["prec-sqrt=true"]="-fhip-fp32-correctly-rounded-divide-sqrt" ["fmad=false"]="-Xarch_device -ffp-contract=off" ["default-stream=per-thread"]="-fgpu-default-stream=per-thread" ["lineinfo="]="-gline-tables-only" ["generate-line-info="]="-gline-tables-only")
declare -A renamed=([preprocess]=E [generate-dependencies]=M [generate-nonsystem-dependencies]=MM [generate-dependencies-with-compile]=MD [generate-nonsystem-dependencies-with-compile]=MMD [generate-dependency-targets]=MP [dependency-output]=MF [dependency-target-name]=MT [undefine-macro]=U [system-include]=isystem [library]=l [profile]=pg [no-exceptions]=fno-exceptions [noeh]=fno-exceptions [disable-warnings]=w [relocatable-link]=r [shared]=shared [m64]=m64 [Wreorder]=Wreorder [Wno-deprecated-declarations]=Wno-deprecated-declarations)

# CMake reads the toolkit's folders, and how to link, from these lines.
describe_toolkit() {
  local root=${HIP_TOOLKIT:-$here}
  printf '#$ %s\n' "_HERE_=$root/bin" "TOP=$root" "NVVMIR_LIBRARY_DIR=$root/nvvm/libdevice" "PATH=$PATH" \
    "INCLUDES=\"-I$root/include\"" "LIBRARIES=\"-L$root/lib64\"" 'cicc -arch compute_75' \
    "g++ -m64 -Wl,--start-group \"-L$root/lib64\" -lcudadevrt -lcudart_static -Wl,--end-group -o a.out"
}

takes_value() {
  case $1 in
    @($dropped_with_value) | X@(compiler|linker) | @(compiler|linker)-options | options-file | optf | run-args) ;;
    rdc | relocatable-device-code | fmad | ftz | prec-@(div|sqrt) | default-stream | std | x | optimize | machine | ftemplate-*) ;;
    o | output-file | odir | output-directory | M[FTQ] | dependency-@(output|target-name)) ;;
    [IL]) [[ $2 != -* ]] ;; # the variable for CUDA's folder may be empty
    [DUl] | @(include|library)-path | ?(un)define-macro | library | ?(pre-|system-)include | isystem) ;;
    Werror) [[ $2 == @(all-warnings|cross-|reorder|default-stream|missing-launch|ext-lambda|deprecated-)* ]] ;;
    *) return 1 ;;
  esac
}

# Sets `items`. nvcc splits a list at commas, unless they are escaped or quoted.
split_list() {
  items=("$1")
  [[ $1 == *\"* ]] || IFS=, read -ra items <<< "${1//\\,/$'\1'}"
  items=("${items[@]//$'\1'/,}")
}

# What nvcc hands to the host compiler must not change the kernels.
add_for_host() {
  local flag
  for flag; do
    case $flag in
      -O*) level=$flag ;;
      -std=*) standard=${flag##*+} ;;
      -f*math* | -ffp-contract=* | -fcf-protection* | -fsanitize=*) flags+=(-Xarch_host "$flag") ;;
      -[ILl]* | -Wl,*) others+=("$flag") ;;
      *) flags+=("$flag") ;;
    esac
  done
}

# Usage: read_option NAME VALUE AS_WRITTEN
read_option() {
  local value=$2 items item
  [[ ! ${renamed[$1]} ]] || set -- "${renamed[$1]}" "$2" "-${renamed[$1]}"
  case $1 in
    @($dropped|$dropped_with_value)) ;;
    @($refused)) echo "nvcc: $3 has no counterpart for AMD GPUs" >&2 && exit 1 ;;
    options-file | optf)
      split_list "$value"
      for item in "${items[@]}"; do
        [[ -r $item ]] || { echo "nvcc: the options file $item cannot be read" >&2 && exit 1; }
        value=$(tr -d '\r' < "$item" | xargs -r printf '%s\n')
        [[ ! $value ]] || { mapfile -t items <<< "$value" && read_words "${items[@]}"; }
      done
      ;;
    Xcompiler | compiler-options)
      value=${value//[\"\']/}
      # The commas of -Wl belong to it.
      if [[ $value == -Wl,* ]]; then items=("${value//\\,/,}"); else split_list "$value"; fi
      add_for_host ${items[*]}
      ;;
    Xlinker | linker-options) value=${value//[\"\']/} && others+=("-Wl,${value// /,}") ;;
    I | include-path) split_list "$value" && others+=("${items[@]/#/-I}") ;;
    L | library-path) split_list "$value" && others+=("${items[@]/#/-L}") ;;
    l) split_list "$value" && others+=("${items[@]/#/-l}") ;;
    D | define-macro)
      # FindCUDA defines this when it lists dependencies, and ROCm's libraries would then include NVIDIA's.
      [[ $value != __CUDACC__ ]] || return 0
      split_list "$value" && flags+=("${items[@]/#/-D}")
      ;;
    U) split_list "$value" && flags+=("${items[@]/#/-U}") ;;
    isystem) split_list "$value" && others+=("${items[@]/#/-isystem}") ;;
    include | pre-include) split_list "$value" && for item in "${items[@]}"; do flags+=(-include "$item"); done ;;
    M[FTQ]) flags+=("-$1" "$value") ;;
    ftemplate-*) flags+=("-$1=$value") ;;
    o | output-file) output=$value ;;
    odir | output-directory) output_folder=$value/ ;;
    x) [[ $value != cu ]] || is_all_cuda=1 ;;
    std) standard=${value##*+} ;;
    optimize) level=-O$value ;;
    machine) flags+=("-m$value") ;;
    G | device-debug) is_debugged=1 && flags+=(-g) ;;
    debug) flags+=(-g) ;;
    shared) flags+=(-shared) ;;
    use_fast_math) gpu_flags=(${for_kernels[$1=]} "${gpu_flags[@]}") ;; # the options for its parts overrule it
    lineinfo | generate-line-info) flags+=(${for_kernels[$1=]}) ;; # of this and -g, clang takes the last
    fmad | ftz | prec-@(div|sqrt) | default-stream) gpu_flags+=(${for_kernels[$1=$value]}) ;;
    Werror) [[ ${value:-all-warnings} != all-warnings ]] || flags+=(-Werror) ;;
    rdc | relocatable-device-code) [[ $value != true ]] || gpu_flags+=(-fgpu-rdc) ;;
    dc | device-c) action=c && gpu_flags+=(-fgpu-rdc) ;;
    c | compile | dw | device-w) action=c ;;
    E | M | MM | ptx | cubin | fatbin | lib) action=$1 ;;
    run) is_run=1 ;;
    run-args) split_list "$value" && run_arguments+=("${items[@]}") ;;
    dlink | device-link) action=dlink ;;
    v) describe_toolkit >&2 ;;
    version | V | help | h)
      printf '%s\n' 'nvcc: NVIDIA (R) Cuda compiler driver (translated for HIP)' 'Cuda compilation tools, release 12.4, V12.4.0'
      exit
      ;;
    list-gpu-arch | arch-ls) echo compute_80 && exit ;;
    list-gpu-code | code-ls) echo sm_80 && exit ;;
    *) if [[ $3 == -[IDULlo]?* ]]; then read_option "${3:1:1}" "${3:2}"; else add_for_host "$3"; fi ;;
  esac
}

read_words() {
  local name
  while (($#)); do
    name=${1##+(-)} name=${name%%=*}
    if [[ $1 != -* ]]; then
      others+=("$1")
    elif [[ $1 == *=* ]]; then
      read_option "$name" "${1#*=}" "$1"
    elif takes_value "$name" "$2"; then
      read_option "$name" "$2" "$1"
      shift
    else
      read_option "$name" '' "$1"
    fi
    shift
  done
}

# nvcc hands these to g++, which has many that clang lacks.
drop_refused_flags() {
  local flag
  [[ " ${options[*]//-@(fPIC|m64)}" == *\ -[fm]* ]] || return
  for flag in $("${hipcc[@]}" --offload-arch=gfx900 -### "${options[@]}" -c -x hip /dev/null 2>&1 |
    sed -En "s/.*error: (unknown argument|unsupported option):? '(-[fm][^']*)'.*/\2/p" | sort -u); do
    echo "nvcc: warning: $flag is left out, as clang does not have it" >&2
    HIP_DROPPED_FLAGS+=" $flag"
  done
}

# Usage: compile SOURCE ARGUMENT...
compile() {
  local options=(-fPIC "${flags[@]/#-shared/-fPIC}" ${level:+"$level"})
  local for_host=("${options[@]/#@(-Xarch_host|-gline-tables-only)/-fPIC}")
  if [[ $1 == *.c && ! $is_all_cuda ]]; then
    run cc "${for_host[@]}" "${includes[@]}" "${@:2}" "$1"
    return
  fi
  if [[ $1 == *.@(cc|cpp|cxx|C) && ! $is_all_cuda ]]; then
    compile_for_host run c++ "${for_host[@]}" "-std=gnu++${standard/#[09]?/11}" "${includes[@]}" "${@:2}" "$1" &&
      return "$host_status"
  fi
  # CMake's tests of the compiler have no kernels, and hipcc takes seconds for each.
  if [[ $1 == *CMakeCUDACompilerABI.cu ]]; then
    run c++ -fPIC -D__CUDACC__ "${includes[@]}" "${@:2}" -x c++ "$1"
    return
  elif [[ $1 == *CMakeCUDACompilerId.cu ]]; then
    run c++ -fPIC -std=c++17 -D__{CUDACC,NVCC}__ -D__CUDACC_VER_{MAJOR__=12,MINOR__=4,BUILD__=0} "${@:2}" -x c++ "$1"
    return
  fi
  # nvcc optimises kernels whatever the host's level is.
  [[ $is_debugged || ${level:--O3} == -O3 ]] || options+=(-Xarch_device -O3)
  # nvcc has this macro in both passes, with gcc's value. clang has it only for the host.
  [[ " ${options[*]} " != *\ -fopenmp[\ =]* ]] || options+=(-Xarch_device -D_OPENMP=201511)
  # Lanes may give a shuffle a value that they never set. clang would take the branch that sets it in every lane.
  [[ ! -e $headers/warp.h ]] || options+=(-Xclang -no-enable-noundef-analysis)
  # ROCm's libraries need C++17, which refuses two things that older code may have. nvcc only warns of the first.
  options+=(-Wno-error=register -Wno-error=dynamic-exception-spec)
  [[ $action != @(E|M|MM) ]] || options+=(--cuda-host-only)
  options+=("-std=c++${standard/#[!2]?/17}")
  # Only the workbench's whole toolkit has this header.
  if [[ -e $headers/installed/implicit.h ]]; then
    options=(-include installed/implicit.h "${options[@]}" -Wno-unknown-warning-option -Wno-error)
    ! grep -qE '__(NVCC|CUDACC)__' "$1" || options+=(-DHIPWB_NVCCS_SPELLING)
    drop_refused_flags
  elif [[ -e $headers/cuda_runtime.h ]]; then
    options=(-include "$headers/cuda_runtime.h" "${options[@]}") # as nvcc does
  fi
  run_hipcc "${gpu_flags[@]}" "${options[@]}" "${includes[@]}" "${@:2}" -x hip "$1"
}

# As nvcc does, this compiles each source by itself.
act_as_nvcc() {
  local word name status=0 sources=() inputs=() objects=()
  read_words "$@"
  replace_toolkit "${others[@]}"
  set -- "${words[@]}"
  while (($#)); do
    case $1 in
      -I*) flags+=("$1") ;;
      -isystem) flags+=("$1" "$2") && shift ;;
      -* | *.o | *.a | *.so) inputs+=("$1") ;;
      *.cu | *.hip | *.c | *.cc | *.cpp | *.cxx | *.C) sources+=("$1") ;;
      *) if [[ $is_all_cuda ]]; then sources+=("$1"); else inputs+=("$1"); fi ;;
    esac
    shift
  done

  # Meson runs a finished program so, with its name in quotes.
  name=${inputs[0]//\"/}
  [[ ! ($is_run && ${#sources[@]} == 0 && -x $name) ]] || exec "$(realpath "$name")" "${run_arguments[@]}"

  make_scratch || exit
  for word in "${sources[@]}"; do
    name=${word##*/} name=${name%.*}
    case $action in
      c) compile "$word" -c -o "${output:-$output_folder$name.o}" ;;
      E | M | MM) compile "$word" "-$action" ${output:+-o "$output"} ;;
      ptx | cubin | fatbin) compile "$word" --genco -o "${output:-$output_folder$name.$action}" ;;
      link | lib) objects+=("$scratch/${#objects[@]}-$name.o") && compile "$word" -c -o "${objects[-1]}" ;;
    esac || status=1
  done
  ((status == 0)) || exit 1
  ((${#sources[@]} + ${#inputs[@]})) || { echo 'nvcc fatal   : No input files specified' >&2 && exit 1; }

  case $action in
    link)
      inputs=("${objects[@]}" "${inputs[@]}")
      # nvcc links its inputs as one group, so a library may stand before what needs it. lld refuses nested groups.
      [[ ${inputs[*]} == *start-group* ]] || inputs=(-Wl,--start-group "${inputs[@]}" -Wl,--end-group)
      link_with_hipcc "${flags[@]}" -o "${output:-a.out}" "${inputs[@]}"
      ;;
    lib) run ar rcs "${output:-a.a}" "${objects[@]}" ${inputs[*]/#-*/} ;;
    dlink) cc -x c -c /dev/null -o "${output:-a_dlink.o}" ;; # hipcc does that as part of the last link
  esac || exit
  [[ ! $is_run ]] || "$(realpath "${output:-a.out}")" "${run_arguments[@]}"
}
