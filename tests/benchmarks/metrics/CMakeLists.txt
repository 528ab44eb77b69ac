add_executable(benchmark-metrics main.cpp)
latentlens_configure_target(benchmark-metrics)
target_link_libraries(benchmark-metrics PRIVATE latentlens-metrics)
