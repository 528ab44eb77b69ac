find_package(PkgConfig REQUIRED)
pkg_check_modules(git REQUIRED IMPORTED_TARGET GLOBAL libgit2)

latentlens_add_plugin(history)
target_link_libraries(latentlens-history PRIVATE PkgConfig::git pugixml::pugixml)
latentlens_optimise_lightly(latentlens-history)
