if(NOT LATENTLENS_TESTS)
    return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(LATENTLENS_REFERENCE_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Published data sets and models. Tests that need them are skipped unless the folder exists.")
set(LATENTLENS_FIXTURES "${PROJECT_BINARY_DIR}/tests/fixtures")
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(Testing)

latentlens_add_folders(support core/base core/table core/model core/backends/torch core/backends/onnx core/data core/extraction
    core/metrics core/fuzzing core/mutation core/training core/store app/cli app/data app/jobs app/release app/durability
    app/integrity layout packaging benchmarks fuzz)
if(LATENTLENS_GUI)
    latentlens_add_folders(widgets app/driver app/gui)
endif()
latentlens_add_folders(plugins manual)
