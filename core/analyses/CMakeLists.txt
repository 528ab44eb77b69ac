find_package(tomlplusplus REQUIRED)

latentlens_add_library(analyses SHARED)
target_link_libraries(latentlens-analyses
    PUBLIC latentlens-store $<TARGET_NAME_IF_EXISTS:latentlens-fuzz> $<TARGET_NAME_IF_EXISTS:latentlens-mutation>
    PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus opencv_imgproc ${CMAKE_DL_LIBS})
latentlens_optimise_lightly(latentlens-analyses)

# These loop over every corner case.
set_source_files_properties(review/CaseGroups.cpp review/Audit.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
