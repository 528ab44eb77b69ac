latentlens_add_folders(base table model backends/torch backends/onnx data extraction metrics store analyses diagnosis study
    training fuzzing mutation robustness release verbs)
