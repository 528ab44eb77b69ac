include(Plugins)
latentlens_add_all_folders()
