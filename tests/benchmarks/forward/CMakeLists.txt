add_executable(benchmark-forward main.cpp)
latentlens_configure_target(benchmark-forward)
latentlens_optimise_lightly(benchmark-forward)
target_link_libraries(benchmark-forward PRIVATE latentlens-model)
