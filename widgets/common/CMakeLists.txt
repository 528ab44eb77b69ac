latentlens_add_library(common SHARED)
latentlens_optimise_lightly(latentlens-common)
target_link_libraries(latentlens-common PUBLIC Qt6::Widgets $<TARGET_NAME_IF_EXISTS:latentlens-state> PRIVATE Qt6::Svg)

set(resources "${PROJECT_SOURCE_DIR}/resources")
file(GLOB_RECURSE looks CONFIGURE_DEPENDS "${resources}/icons/*" "${resources}/palettes/*")
qt_add_resources(latentlens-common looks PREFIX / BASE "${resources}" FILES ${looks})
