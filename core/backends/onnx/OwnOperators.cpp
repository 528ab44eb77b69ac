#include "core/backends/onnx/OwnOperators.h"

#include "core/model/Elu.h"

#include <onnxruntime_cxx_api.h>

namespace latentlens::onnx {
namespace {

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): the runtime's
// names.
struct EluKernel
{
    float alpha = 1;

    void Compute(OrtKernelContext *handle) const
    {
        const Ort::KernelContext context(handle);
        const Ort::ConstValue input = context.GetInput(0);
        const auto type = input.GetTensorTypeAndShapeInfo();
        applyElu(input.GetTensorData<float>(),
                 context.GetOutput(0, type.GetShape()).GetTensorMutableData<float>(), type.GetElementCount(),
                 alpha);
    }
};

struct EluOperator : Ort::CustomOpBase<EluOperator, EluKernel>
{
    void *CreateKernel(const OrtApi &api, const OrtKernelInfo *info) const
    {
        float alpha = 0;
        const Ort::Status status(api.KernelInfoGetAttribute_float(info, "alpha", &alpha));
        return new EluKernel{status.IsOK() ? alpha : 1};
    }

    const char *GetName() const { return "Elu"; }
    std::size_t GetInputTypeCount() const { return 1; }
    std::size_t GetOutputTypeCount() const { return 1; }
    ONNXTensorElementDataType GetInputType(std::size_t) const { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }
    ONNXTensorElementDataType GetOutputType(std::size_t) const { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

} // namespace

void addOwnOperators(Ort::SessionOptions &options)
{
    // Never destroyed, since a session may still run while the process exits.
    static const auto *domain = [] {
        auto *made = new Ort::CustomOpDomain(ownDomain);
        made->Add(new EluOperator);
        return made;
    }();
    options.Add(*domain);
}

} // namespace latentlens::onnx
