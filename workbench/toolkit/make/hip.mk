# Builds this project for AMD GPUs. Its commands stay as they are: the programs in bin/ take the place of the
# compilers, and translate each command for ROCm.
#
#   HIP_ARCH           the targets, such as gfx90a; by default this machine's GPUs
#   HIPCC, ROCM_PATH   where hipcc is not on the PATH
#   HIPCC_FLAGS        more flags for hipcc
#   HIP_DROPPED_FLAGS  flags that hipcc must not get
#   HIP_LIBS           more libraries for every link
#   HIP_VERBOSE=1      shows the translated commands
HIP_COMPAT := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
# A Makefile may take the last name here for its own.
MAKEFILE_LIST := $(filter-out $(lastword $(MAKEFILE_LIST)),$(MAKEFILE_LIST))

HIP_BIN := $(abspath $(HIP_COMPAT))/bin
export PATH := $(HIP_BIN):$(PATH)
ifeq ($(words $(HIP_BIN)),1)
export HIP_NVCC := $(HIP_BIN)/nvcc
else # A path with spaces cannot stand in a command. Before make 4.4, the shell function does not get the PATH above.
export HIP_NVCC := nvcc
ifeq ($(filter shell-export,$(.FEATURES)),)
SHELL = /usr/bin/env PATH='$(PATH)' /bin/sh
endif
endif
export HIP_ARCH HIPCC HIPCC_FLAGS HIP_DROPPED_FLAGS HIP_LIBS

# A host compiler of the user's own choice has no wrapper in bin/.
HIP_TRANSLATE := '$(abspath $(HIP_COMPAT))/translate'
ifeq ($(origin CXX),command line)
override CXX := $(HIP_TRANSLATE) $(CXX)
else ifeq ($(origin CXX),environment)
CXX := $(HIP_TRANSLATE) $(CXX)
endif
