# intercept.c starts this in place of the compiler that its first argument names.
compiler=$1
shift
case ${compiler##*/} in ccache | sccache | distcc) compiler=$1 && shift ;; esac
unset HIPWB_WRAPPER HIPWB_PRETEND_NVCC
case $compiler in
  hipcc | */hipcc) exec "$compiler" "$@" ;;
  "$HIP_TOOLKIT"/*) compiler=${compiler##*/} ;;
esac
exec "$HIP_TOOLKIT/translate" "$compiler" "$@"
