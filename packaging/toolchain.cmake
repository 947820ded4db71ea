# The toolchain file at a fixed path. It asks the goffload beside it for the real one, which
# depends on this machine's clang and toolkit. GOFFLOAD_OPTIONS is a list of that command's options.
if(NOT EXISTS "${GOFFLOAD_TOOLCHAIN}")
  execute_process(
    COMMAND "${CMAKE_CURRENT_LIST_DIR}/../../bin/goffload" toolchain ${GOFFLOAD_OPTIONS}
    OUTPUT_VARIABLE _goffload_file OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(GOFFLOAD_TOOLCHAIN "${_goffload_file}" CACHE FILEPATH "What goffload toolchain printed" FORCE)
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GOFFLOAD_TOOLCHAIN)
include("${GOFFLOAD_TOOLCHAIN}")
