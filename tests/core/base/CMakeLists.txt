latentlens_add_tests(base LIBRARIES latentlens-base)
