find_package(OpenSSL REQUIRED COMPONENTS Crypto)

latentlens_add_library(base SHARED)
target_link_libraries(latentlens-base PUBLIC Eigen3::Eigen fmt::fmt Threads::Threads 
    PRIVATE OpenSSL::Crypto nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(latentlens-base PRIVATE LATENTLENS_VERSION="${PROJECT_VERSION}")
