latentlens_add_library(table SHARED)
target_link_libraries(latentlens-table PUBLIC latentlens-base)
