latentlens_add_folders(base model backends/torch backends/onnx data extraction metrics fuzz mutation store analyses)
