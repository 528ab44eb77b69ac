find_package(hwy REQUIRED)

latentlens_add_library(metrics SHARED)
target_link_libraries(latentlens-metrics PUBLIC latentlens-base PRIVATE hwy::hwy)
# The kernels gain nothing from these further instruction sets, and each would be compiled once more.
target_compile_definitions(latentlens-metrics PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")
# GCC wrongly reports Eigen's own scratch space.
set_source_files_properties(algebra/Decompositions.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
# Fused steps would make the settled distances depend on the processor.
set_source_files_properties(algebra/Kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# Highway compiles this once for each instruction set, by including it again.
set_source_files_properties(algebra/Panels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
