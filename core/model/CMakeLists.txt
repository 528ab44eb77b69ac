find_package(PkgConfig REQUIRED)
pkg_check_modules(ModelZip REQUIRED IMPORTED_TARGET libzip)

latentlens_add_library(model SHARED)
latentlens_optimise_lightly(latentlens-model)
target_link_libraries(latentlens-model PUBLIC latentlens-base
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::ModelZip)
