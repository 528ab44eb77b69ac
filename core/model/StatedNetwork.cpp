#include "core/model/StatedNetwork.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace latentlens {
namespace {

std::string lettersAndDigits(std::string_view name)
{
    std::string plain = lowerCase(name);
    std::erase_if(plain, [](unsigned char letter) { return !std::isalnum(letter); });
    return plain;
}

std::string settingText(std::string_view key, const Json &value)
{
    constexpr std::size_t longest = 80;
    const std::string text = value.is_structured() ? "..." : value.dump(-1, ' ', true);
    return fmt::format("\"{}\": {}", key, text.substr(0, longest));
}

/// Without the tag of its weights, and under today's name where timm has renamed a plain ResNet.
std::string timmsOwnName(std::string_view name)
{
    name = name.substr(0, name.find('.'));
    if (name.starts_with("gluon_") && name.ends_with("_v1b"))
        name = name.substr(6, name.size() - 10);
    for (const std::string_view prefix : {"tv_", "ssl_", "swsl_"}) {
        if (name.starts_with(prefix))
            name.remove_prefix(prefix.size());
    }
    return lettersAndDigits(name);
}

/// An argument of timm's ResNet that the weights' shapes bear out, that acts only in training, or that has
/// its default.
bool leavesResNetPlain(const std::string &key, const Json &value)
{
    constexpr std::array harmless = {"num_classes",    "in_chans",        "global_pool",   "drop_rate",
                                     "drop_path_rate", "drop_block_rate", "zero_init_last"};
    static const Json defaults = Json::parse(R"({
        "output_stride": [32], "cardinality": [1], "base_width": [64], "stem_width": [64], "stem_type": [""],
        "replace_stem_pool": [false], "block_reduce_first": [1], "down_kernel_size": [1], "avg_down": [false],
        "channels": [[64, 128, 256, 512]], "act_layer": ["relu"], "norm_layer": ["batchnorm", "batchnorm2d"],
        "block_args": [{}]})");
    return value.is_null() || std::ranges::contains(harmless, key) ||
           (defaults.contains(key) && std::ranges::contains(defaults[key], value));
}

StatedNetwork readTimmsNetwork(const JsonFields &fields, const std::string &name)
{
    StatedNetwork stated{.name = name, .builtInNetwork = timmsOwnName(name), .isTimms = true};
    const auto arguments = fields.object("model_args");
    const JsonFields &place = arguments && arguments->find("global_pool") ? *arguments : fields;
    if (const auto pool = place.text("global_pool")) {
        if (pool == "avg" || pool == "fast" || pool == "fastavg")
            stated.pooling = "average";
        else if (pool == "max" || pool == "fastmax")
            stated.pooling = "max";
        else
            stated.departure = settingText("global_pool", *pool);
    }
    if (!arguments)
        return stated;
    for (const auto &argument : arguments->json().items()) {
        if (!leavesResNetPlain(argument.key(), argument.value()))
            stated.departure = settingText(argument.key(), argument.value());
    }
    return stated;
}

StatedNetwork readHuggingFacesNetwork(const JsonFields &fields, const std::string &type)
{
    StatedNetwork stated{.name = type, .builtInNetwork = lettersAndDigits(type)};
    if (type != "resnet")
        return stated;
    const Json *depths = fields.find("depths");
    const bool isDeeper = !depths || *depths == Json{3, 4, 6, 3};
    const bool isBasic = fields.text("layer_type") == "basic";
    if (isDeeper || (isBasic && *depths == Json{2, 2, 2, 2}))
        stated.name = stated.builtInNetwork = !isBasic ? "resnet50" : isDeeper ? "resnet34" : "resnet18";
    stated.pooling = "average";
    const Json usual{
        {"hidden_act", "relu"}, {"downsample_in_first_stage", false}, {"downsample_in_bottleneck", false}};
    for (const auto &setting : usual.items()) {
        if (const Json *value = fields.find(setting.key().c_str()); value && *value != setting.value())
            stated.departure = settingText(setting.key(), *value);
    }
    return stated;
}

} // namespace

bool StatedNetwork::isBuiltIn(std::string_view title) const
{
    return departure.empty() && builtInNetwork == lettersAndDigits(title);
}

std::optional<StatedNetwork> readStatedNetwork(const JsonFields &fields)
{
    // A training's own settings often have an "architecture" or a "model_type" too, in any words.
    const auto hasAny = [&](std::initializer_list<const char *> keys) {
        return std::ranges::any_of(keys, [&](const char *key) { return fields.find(key) != nullptr; });
    };
    if (hasAny({"pretrained_cfg", "crop_pct", "model_args", "global_pool", "num_features"})) {
        if (const auto name = fields.text("architecture"))
            return readTimmsNetwork(fields, *name);
    }
    if (!hasAny({"id2label", "architectures", "transformers_version"}))
        return std::nullopt;
    const std::string type = fields.text("model_type").value_or("");
    const std::vector<std::string> heads = fields.texts("architectures");
    if (type.empty() ||
        (type != "resnet" && !heads.empty() && !heads.front().contains("ImageClassification")))
        return std::nullopt;
    return readHuggingFacesNetwork(fields, type);
}

} // namespace latentlens
