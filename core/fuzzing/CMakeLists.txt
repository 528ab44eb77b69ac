latentlens_add_feature(fuzzing USES latentlens-training FAST engine)

# These loop over every corner case.
set_source_files_properties(review/CaseGroups.cpp review/Audit.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
