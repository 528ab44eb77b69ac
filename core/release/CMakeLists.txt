find_package(tomlplusplus REQUIRED)

latentlens_add_feature(release USES latentlens-fuzzing latentlens-mutation latentlens-robustness)
target_link_libraries(latentlens-release PRIVATE tomlplusplus::tomlplusplus)
