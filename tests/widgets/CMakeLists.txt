latentlens_add_tests(widgets GUI LIBRARIES latentlens-charts latentlens-space)
