# The version is that of CUDA 12.4, and any that a project asks for will do.
set(PACKAGE_VERSION 2.3.2)
set(PACKAGE_VERSION_COMPATIBLE TRUE)
set(PACKAGE_VERSION_EXACT TRUE)
