"""The options of nvcc's that need no translator's own code.

tools/generate_options.py copies them into the port's files.
Each is written without dashes, in both spellings. A final = marks one that takes a value.
"""

DROPPED = {
    "they choose NVIDIA's targets": """gpu-architecture= arch= gpu-code= code= generate-code= gencode=
        Wno-deprecated-gpu-targets""",
    "they tune NVIDIA's tools": """ptxas-options= Xptxas= nvlink-options= Xnvlink= archive-options= Xarchive= Xcudafe=
        Xcicc= Xfatbin= maxrregcount= dopt= Ofast-compile= Ofc= dlink-time-opt dlto lto gen-opt-lto split-compile=
        split-compile-extended= extra-device-vectorization jump-table-density= jtd= restrict entries= e= threads= t=
        jobserver extensible-whole-program ewp no-compress compress-mode= relocatable-ptx reloc-ptx frandom-seed=
        keep-device-functions no-device-link nodlink device-stack-protector= sanitize= static-global-template-stub=
        device-entity-has-hidden-visibility= host-linker-script= hls= augment-host-linker-script aug-hls""",
    "they locate parts of the toolkit": """compiler-bindir= ccbin= allow-unsupported-compiler archiver-binary= arbin=
        cudart= cudadevrt= libdevice-directory= ldir= target-directory= target-dir= dont-use-profile noprof""",
    "they only report, or keep temporary files": """resource-usage res-usage source-in-ptx src-in-ptx optimization-info=
        opt-info= keep keep-dir= save-temps objdir-as-tempdir objtemp time= fdevice-time-trace= verbose""",
    "they name nvcc's own diagnostics": """diag-error= diag-suppress= diag-warn= display-error-number err-no
        no-display-error-number no-err-no brief-diagnostics= brief-diag= Wdefault-stream-launch Wmissing-launch-bounds
        Wext-lambda-captures-this""",
    "clang does so anyway": """expt-relaxed-constexpr extended-lambda expt-extended-lambda forward-unknown-opts link
        forward-unknown-to-host-compiler forward-unknown-to-host-linker no-host-device-initializer-list nohdinitlist
        no-host-device-move-forward nohdmoveforward""",
    "they are for other systems": """use-local-env force-cl-env-setup input-drive-prefix= idp= dependency-drive-prefix=
        ddp= drive-prefix= dp= no-align-double qpp-config=""",
}

_EXACT = "hip-fp32-correctly-rounded-divide-sqrt"
# What bears on kernels alone, by option and value. Any other value of these options adds no flag.
FOR_KERNELS = {
    "use_fast_math=": f"-fgpu-flush-denormals-to-zero -fno-{_EXACT} -fcuda-approx-transcendentals",
    "ftz=true": "-fgpu-flush-denormals-to-zero",
    "ftz=false": "-fno-gpu-flush-denormals-to-zero",
    # clang has one flag for both, so either alone stays exact.
    "prec-div=true": f"-f{_EXACT}",
    "prec-sqrt=true": f"-f{_EXACT}",
    "fmad=false": "-Xarch_device -ffp-contract=off",
    "default-stream=per-thread": "-fgpu-default-stream=per-thread",
    "lineinfo=": "-gline-tables-only",
    "generate-line-info=": "-gline-tables-only",
}

# To the spelling that clang shares.
RENAMED = {
    "preprocess": "E",
    "generate-dependencies": "M",
    "generate-nonsystem-dependencies": "MM",
    "generate-dependencies-with-compile": "MD",
    "generate-nonsystem-dependencies-with-compile": "MMD",
    "generate-dependency-targets": "MP",
    "dependency-output=": "MF",
    "dependency-target-name=": "MT",
    "undefine-macro=": "U",
    "system-include=": "isystem",
    "library=": "l",
    "profile": "pg",
    "no-exceptions": "fno-exceptions",
    "noeh": "fno-exceptions",
    "disable-warnings": "w",
    "relocatable-link": "r",
    **{name: name for name in ("shared", "m64", "Wreorder", "Wno-deprecated-declarations")},
}

# They ask for something that only NVIDIA's toolchain makes or does.
REFUSED = "cuda optix-ir ltoir dryrun clean-targets clean fdevice-syntax-only compile-as-tools-patch astoolspatch"


def names_in(options: str, *, with_value: bool) -> list[str]:
    return [each.rstrip("=") for each in options.split() if each.endswith("=") == with_value]


ALL_DROPPED = " ".join(DROPPED.values())
