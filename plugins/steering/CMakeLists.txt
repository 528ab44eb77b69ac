latentlens_add_plugin(steering)
target_link_libraries(latentlens-steering PRIVATE opencv_imgproc)
# All but the loops over pixels, neurons and rows.
set_source_files_properties(Parts.cpp Plots.cpp ReportJson.cpp Steering.cpp SteeringParameters.cpp Tables.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)
