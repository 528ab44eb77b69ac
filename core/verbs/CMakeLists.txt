latentlens_add_feature(verbs USES latentlens-release)
