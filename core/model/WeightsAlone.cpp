#include "core/model/WeightsAlone.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/base/Text.h"
#include "core/model/Backends.h"
#include "core/model/ConfigFiles.h"
#include "core/model/StatedNetwork.h"

#include <fmt/format.h>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

/// Weights whose configuration has settled what would otherwise be assumed, or tried out.
class ConfirmedModel final : public Model
{
public:
    ConfirmedModel(std::unique_ptr<Model> model, const StatedNetwork &stated)
        : m_model(std::move(model))
        , m_info(m_model->info())
    {
        if (stated.pooling.empty())
            return;
        m_info.otherPoolings.clear();
        if (m_info.builtInNetwork.starts_with("ResNet"))
            std::erase_if(m_info.findings,
                          [](const Finding &one) { return one.code == "assumed-architecture"; });
    }

    const ModelInfo &info() const override { return m_info; }
    std::vector<LayerInfo> layers(const RunRequest &request) const override
    {
        return m_model->layers(request);
    }
    std::unique_ptr<Runner> createRunner(const RunRequest &request) const override
    {
        return m_model->createRunner(request);
    }

private:
    std::unique_ptr<Model> m_model;
    ModelInfo m_info;
};

std::optional<StatedNetwork> networkStatedIn(const fs::path &config)
{
    if (!isPresent(config))
        return std::nullopt;
    const std::string text = readConfigText(config);
    try {
        const Json parsed = parseJsonObject(text);
        return readStatedNetwork(JsonFields(parsed));
    } catch (const BadSetting &fault) {
        if (!text.contains("\"architecture") && !text.contains("\"model_type\""))
            return std::nullopt;
        throw Error(Error::Kind::Input, config,
                    fmt::format("It says which network the weights beside it are for, but {}.", fault.what()),
                    "Mend it, or move it away if it is not theirs.");
    }
}

Error contradiction(const fs::path &file, const fs::path &folder, const StatedNetwork &stated,
                    const std::string &builtIn)
{
    const std::string source = stated.isTimms
                                   ? fmt::format("{} --weights {}", shellQuoted("timm:" + stated.name),
                                                 shellQuoted(fs::absolute(file).string()))
                                   : shellQuoted("hf:" + folder.string());
    return {Error::Kind::Model, file,
            fmt::format("The config.json beside these weights says that they are for {}{}, which is not the "
                        "built-in {} that their shapes fit.",
                        stated.name, stated.departure.empty() ? "" : " with " + stated.departure, builtIn),
            fmt::format("If it is another model's, move it away. Otherwise export the model with its code: "
                        "python {} {} --out model.onnx",
                        shellQuoted((resourceFolder() / "scripts/export_model.py").string()), source)};
}

} // namespace

std::unique_ptr<Model> openWeightsAlone(const fs::path &file, ModelFormat format, DeviceChoice device,
                                        const WeightsOptions &options)
{
    const auto folder = findConfigFolder(file);
    const auto stated = folder ? networkStatedIn(*folder / modelConfig) : std::nullopt;
    if (!stated)
        return backendFor(format).open(file, format, device, options);

    const std::string &pooling = options.pooling;
    auto model = backendFor(format).open(file, format, device,
                                         {pooling.empty() ? stated->pooling : pooling, options.alignCorners});
    if (!stated->isBuiltIn(model->info().builtInNetwork))
        throw contradiction(file, *folder, *stated, model->info().builtInNetwork);
    if (!pooling.empty() && !stated->pooling.empty() && pooling != stated->pooling)
        throw Error(Error::Kind::Usage, file,
                    fmt::format("The config.json beside these weights states {} pooling, and not {}.",
                                stated->pooling, pooling),
                    fmt::format("Give --pooling {}, or mend its \"global_pool\".", stated->pooling));
    return std::make_unique<ConfirmedModel>(std::move(model), *stated);
}

} // namespace latentlens
