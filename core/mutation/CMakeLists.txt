latentlens_add_library(mutation SHARED)
target_link_libraries(latentlens-mutation PUBLIC latentlens-model latentlens-metrics)
