# A project of its own for packaging/gpu-check.sh, and a folder of the main build for its tests.
cmake_minimum_required(VERSION 3.20...3.28)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    project(LatentLensGpuCheck LANGUAGES CXX)
    include(Standalone.cmake)
endif()

add_executable(latentlens-gpu-check main.cpp ModelFiles.cpp ModelFiles.h ScriptedModel.cpp)
latentlens_configure_target(latentlens-gpu-check)
latentlens_optimise_lightly(latentlens-gpu-check)
set_target_properties(latentlens-gpu-check PROPERTIES CXX_STANDARD 20)
target_link_libraries(latentlens-gpu-check PRIVATE latentlens-backend-torch-plain latentlens-libtorch)
target_compile_definitions(latentlens-gpu-check PRIVATE BACKEND_FILE="$<TARGET_FILE:latentlens-backend-torch>")
add_dependencies(latentlens-gpu-check latentlens-backend-torch)
