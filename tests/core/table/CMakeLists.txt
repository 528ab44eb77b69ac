latentlens_add_tests(table LIBRARIES latentlens-table)
