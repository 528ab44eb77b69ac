latentlens_add_feature(mutation USES latentlens-study FAST faults)
