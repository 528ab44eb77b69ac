#include "packaging/gpu-check/ModelFiles.h"

#include <ATen/ops/from_blob.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/serialization/import.h>

namespace latentlens::gpucheck {

void writeScriptedModel(const std::filesystem::path &file)
{
    torch::jit::Module module("Scripted");
    const auto addParameter = [&](const std::string &name, at::IntArrayRef shape, double spread) {
        std::vector<float> values = randomValues(c10::multiply_integers(shape), unsigned(name.size()));
        module.register_parameter(name, at::from_blob(values.data(), shape, at::kFloat).mul(spread), false);
    };
    addParameter("patches", {64, 3, 4, 4}, 0.25);
    addParameter("query", {64, 64}, 0.1);
    addParameter("head", {10, 64}, 0.5);
    module.define(R"(
def logits(self, x):
    x = torch.relu_(torch.conv2d(x.to(torch.device("cpu")), self.patches, None, [4, 4]))
    tokens = x.flatten(2).transpose(1, 2)
    tokens = tokens + torch.arange(tokens.size(1)).view(1, -1, 1) / 100
    attention = torch.softmax(torch.matmul(torch.linear(tokens, self.query), tokens.transpose(1, 2)), 2)
    return torch.linear((tokens + torch.matmul(attention, tokens)).mean(1), self.head)

def forward(self, x):
    return torch.softmax(self.logits(x), 1)
)");
    module.save(file.string());
}

std::vector<float> scriptedLogits(const std::filesystem::path &file, std::vector<float> images)
{
    const auto &[channels, height, width] = scriptedInput;
    const at::Tensor batch = at::from_blob(
        images.data(), {std::ssize(images) / scriptedInput.values(), channels, height, width}, at::kFloat);
    const at::Tensor logits = torch::jit::load(file.string()).run_method("logits", batch).toTensor();
    return {logits.data_ptr<float>(), logits.data_ptr<float>() + logits.numel()};
}

} // namespace latentlens::gpucheck
