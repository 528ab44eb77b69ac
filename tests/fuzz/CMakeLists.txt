# run.sh builds the real fuzzers. Compiling the targets here too keeps them in step with the code, and linted.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(latentlens-fuzz-targets OBJECT ${sources})
latentlens_configure_target(latentlens-fuzz-targets)
target_compile_options(latentlens-fuzz-targets PRIVATE -O0)
target_link_libraries(latentlens-fuzz-targets PRIVATE latentlens-data nlohmann_json::nlohmann_json)
set_target_properties(latentlens-fuzz-targets PROPERTIES UNITY_BUILD OFF)
