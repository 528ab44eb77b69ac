add_library(latentlens-test-support STATIC TestSupport.cpp)
target_link_libraries(latentlens-test-support PUBLIC latentlens-base Qt6::Test)
target_compile_definitions(latentlens-test-support PRIVATE
    SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
    FIXTURE_FOLDER="${LATENTLENS_FIXTURES}"
    REFERENCE_FOLDER="${LATENTLENS_REFERENCE_DATA}"
    PYTHON_PROGRAM="${Python3_EXECUTABLE}")

add_library(latentlens-test-main STATIC main.cpp)
target_link_libraries(latentlens-test-main PUBLIC latentlens-test-support)

foreach(target latentlens-test-support latentlens-test-main)
    latentlens_configure_target(${target})
    target_compile_options(${target} PRIVATE -O0)
endforeach()
