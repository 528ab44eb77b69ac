// Telling a model's format, and the metadata and configurations that come with a model.
// sources: core/base core/model

#include "core/model/Metadata.h"
#include "core/model/ModelFile.h"
#include "core/model/SideConfig.h"
#include "tests/fuzz/FuzzSupport.h"

using namespace latentlens;
using namespace latentlens::fuzz;

namespace {

/// Carries metadata, and fits no input.
class IdleModel : public Model
{
public:
    explicit IdleModel(std::string_view metadata)
        : m_info{.metadata = std::string(metadata)}
    {
    }

    const ModelInfo &info() const override { return m_info; }
    std::vector<LayerInfo> layers(const RunRequest &) const override
    {
        return {{.name = logitsLayer, .dimensions = 2}};
    }

    std::unique_ptr<Runner> createRunner(const RunRequest &) const override
    {
        throw Error(Error::Kind::Model, "model", "It does not run.", "Choose another.");
    }

private:
    ModelInfo m_info;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    const std::string_view text = asText(data, size);
    OpenedModel opened{.model = std::make_shared<IdleModel>(text), .file = scratchFile("model.onnx", text)};
    allowingRefusal([&] { identifyModel(opened.file); });
    allowingRefusal([&] {
        OpenedModel described = opened;
        applyMetadata(described);
    });
    scratchFile("config.json", text);
    scratchFile("preprocessor_config.json", text);
    return allowingRefusal([&] { applySideConfig(opened); });
}
