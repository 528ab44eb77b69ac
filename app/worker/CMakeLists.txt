add_executable(latentlens-worker main.cpp)
latentlens_configure_target(latentlens-worker)
target_link_libraries(latentlens-worker PRIVATE latentlens-mutation)
add_dependencies(latentlens latentlens-worker)
