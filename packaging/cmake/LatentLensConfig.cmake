# find_package(LatentLens) gives a plugin outside the tree the same targets and latentlens_add_plugin().

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(Eigen3 NO_MODULE)
find_dependency(nlohmann_json)
find_dependency(OpenCV COMPONENTS core imgproc)
include("${CMAKE_CURRENT_LIST_DIR}/LatentLensTargets.cmake")

# Only a plugin with a page of its own needs Qt.
if(TARGET latentlens-pages)
    find_package(Qt6 QUIET COMPONENTS Core Gui Widgets Svg OpenGLWidgets PrintSupport)
    set(LATENTLENS_GUI ${Qt6_FOUND})
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Plugins.cmake")
