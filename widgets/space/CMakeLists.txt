find_package(Qt6 REQUIRED COMPONENTS OpenGL)
find_package(VTK REQUIRED QUIET COMPONENTS CommonCore RenderingCore RenderingOpenGL2)

latentlens_add_library(space SHARED)
latentlens_optimise_lightly(latentlens-space)
target_link_libraries(latentlens-space PUBLIC latentlens-common PRIVATE Qt6::OpenGL VTK::RenderingCore VTK::RenderingOpenGL2)
vtk_module_autoinit(TARGETS latentlens-space MODULES VTK::RenderingCore VTK::RenderingOpenGL2)

# These loop over every point.
set_source_files_properties(Scene.cpp Picking.cpp Stacking.cpp Framing.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
