add_executable(benchmark-images main.cpp)
latentlens_configure_target(benchmark-images)
latentlens_optimise_lightly(benchmark-images)
target_link_libraries(benchmark-images PRIVATE latentlens-data)
