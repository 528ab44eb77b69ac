latentlens_add_library(state SHARED)
latentlens_optimise_lightly(latentlens-state)
target_link_libraries(latentlens-state PUBLIC latentlens-analyses Qt6::Gui)
target_precompile_headers(latentlens-state PRIVATE
    <QAbstractTableModel> <QImage> <QTimer> <Eigen/Core> <opencv2/core/mat.hpp> <filesystem> <thread>)

# These loop over every point.
set_source_files_properties(Selection.cpp SampleList.cpp Snapshot.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)
