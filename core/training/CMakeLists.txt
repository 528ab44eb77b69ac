latentlens_add_feature(training USES latentlens-study)
