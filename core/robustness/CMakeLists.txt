latentlens_add_feature(robustness USES latentlens-study)
