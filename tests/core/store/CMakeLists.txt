find_package(SQLiteCpp REQUIRED)
latentlens_add_tests(store LIBRARIES latentlens-store SQLiteCpp)
