latentlens_add_library(pages SHARED)
latentlens_optimise_lightly(latentlens-pages)
target_link_libraries(latentlens-pages PUBLIC latentlens-space latentlens-charts)
