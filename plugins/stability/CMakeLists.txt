# Treelite's own CMake package would bring OpenMP, which reading a model does not need.
find_library(TREELITE_LIBRARY treelite REQUIRED)

latentlens_add_plugin(stability)
target_link_libraries(latentlens-stability PRIVATE ${TREELITE_LIBRARY})
