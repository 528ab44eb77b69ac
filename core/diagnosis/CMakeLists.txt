latentlens_add_library(diagnosis SHARED)
target_link_libraries(latentlens-diagnosis PUBLIC latentlens-metrics latentlens-table)
