latentlens_add_feature(analyses USES latentlens-store)
