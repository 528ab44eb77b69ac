latentlens_add_library(extraction SHARED)
target_link_libraries(latentlens-extraction PUBLIC latentlens-base latentlens-model latentlens-data)
