latentlens_add_library(state SHARED)
latentlens_optimise_lightly(latentlens-state)
target_link_libraries(latentlens-state PUBLIC latentlens-verbs Qt6::Gui)

# These loop over every point.
set_source_files_properties(Selection.cpp SampleList.cpp Snapshot.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
