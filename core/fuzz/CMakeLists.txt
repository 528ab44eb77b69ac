latentlens_add_library(fuzz SHARED)
target_link_libraries(latentlens-fuzz PUBLIC latentlens-extraction latentlens-metrics)
