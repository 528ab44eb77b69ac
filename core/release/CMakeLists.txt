find_package(tomlplusplus REQUIRED)

latentlens_add_feature(release USES latentlens-fuzzing latentlens-mutation)
target_link_libraries(latentlens-release PRIVATE tomlplusplus::tomlplusplus)
