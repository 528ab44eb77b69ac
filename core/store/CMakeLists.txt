find_package(SQLiteCpp REQUIRED)

latentlens_add_library(store SHARED)
target_link_libraries(latentlens-store PUBLIC latentlens-extraction latentlens-metrics 
    PRIVATE SQLiteCpp nlohmann_json::nlohmann_json)
latentlens_optimise_lightly(latentlens-store)
